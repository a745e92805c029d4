#include "prune/choose/ptxas.h"

#include "formats/elf.h"
#include "packing/fat_binary.h"
#include "prune/temporary_file.h"
#include "support/input_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace kernlink::prune {
namespace {

/// Options can change results, as --fmad does, so none is dropped unless it is about messages.
/// Nor is any passed on that we do not know: they come from the input, and some name files.
llvm::Expected<std::vector<llvm::StringRef>> argumentsFrom(llvm::StringRef options) {
  constexpr std::array kCodeOptions{"O0",
                                    "O1",
                                    "O2",
                                    "O3",
                                    "O4",
                                    "O",
                                    "opt-level",
                                    "allow-expensive-optimizations",
                                    "def-load-cache",
                                    "def-store-cache",
                                    "device-debug",
                                    "dlcm",
                                    "dont-merge-basicblocks",
                                    "dscm",
                                    "fmad",
                                    "g",
                                    "generate-line-info",
                                    "lineinfo",
                                    "maxrregcount",
                                    "register-usage-level",
                                    "regUsageLevel",
                                    "return-at-end",
                                    "uumn"};
  constexpr std::array kMessageOptions{"disable-warnings", "v", "verbose", "w", "Werror",
                                       "warning-as-error"};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(options, words, llvm::StringRef(" \t\0", 3));
  std::vector<llvm::StringRef> arguments;
  for (const llvm::StringRef word : words) {
    const auto [name, value] = word.ltrim('-').split('=');
    const bool isOption = word.starts_with("-");
    if (isOption && (name.starts_with("warn-") || llvm::is_contained(kMessageOptions, name)))
      continue;
    const bool isKnown = isOption ? llvm::is_contained(kCodeOptions, name) : !arguments.empty();
    if (!isKnown || !llvm::all_of(isOption ? value : word, llvm::isAlnum))
      return fail("its PTX is to be compiled with '{0}', which prune does not pass to ptxas",
                  shortened(word, 100));
    arguments.push_back(word);
  }
  return arguments;
}

llvm::Expected<std::string> runPtxas(std::vector<llvm::StringRef> words, std::string ptx) {
  KL_TRY(const TemporaryFile input, TemporaryFile::create());
  KL_TRY(const TemporaryFile output, TemporaryFile::create());
  KL_TRY(const TemporaryFile messages, TemporaryFile::create());
  KL_CHECK(input.append(packing::Rope(std::move(ptx))));
  // Through its standard streams, no temporary name can get into the cubin or outlive us.
  llvm::append_values(words, "-", "-o", "/dev/stdout");
  std::string failure;
  if (llvm::sys::ExecuteAndWait(words[0], words, std::nullopt,
                                {input.path(), output.path(), messages.path()}, 0, 0,
                                &failure) == 0)
    return readFile(output.path());
  const std::string text = readFileOrNothing(messages.path()) + failure;
  return fail("{0} failed: {1}", words[0], shortened(llvm::StringRef(text).split('\n').first, 300));
}

} // namespace

llvm::Expected<std::string> findPtxas() {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName("ptxas");
  if (!path)
    return fail("--compile-ptx needs ptxas, from the CUDA toolkit, on the PATH");
  return *path;
}

llvm::Expected<std::string> compilePtx(const std::string &ptxas, const device::Entry &ptx,
                                       llvm::StringRef options, const model::Target &gpu) {
  const model::Image image{.kind = model::ImageKind::Cubin,
                           .target = {.sm = gpu.sm, .suffix = ptx.declared.target.suffix}};
  const std::string architecture = "-arch=" + image.target.name();
  KL_TRY(std::vector<llvm::StringRef> words, argumentsFrom(options));
  words.insert(words.begin(), {ptxas, architecture});
  KL_TRY(std::string text, device::contents(ptx));
  KL_TRY(const std::string cubin, runPtxas(std::move(words), std::move(text)));
  if (device::kindOf(ByteView(cubin)) != model::ImageKind::Cubin)
    return fail("{0} wrote no cubin", ptxas);
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(ByteView(cubin)));
  const auto compatibility = std::ranges::find(sections, ".nv.compat", &elf::Section::name);
  return packing::writeFatBinary(packing::writeFatBinaryEntry(
      image, cubin, compatibility == sections.end() ? "" : compatibility->bytes.text()));
}

} // namespace kernlink::prune
