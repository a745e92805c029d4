#include "launcher/compile/output_watch.h"

#include "formats/signatures.h"
#include "launcher/compile/gpu_sources.h"
#include "launcher/compile/messages.h"
#include "launcher/compile/nvcc.h"
#include "launcher/compile/object_check.h"
#include "launcher/compile/programs.h"
#include "process/workspace.h"
#include "support/error.h"
#include "support/input_file.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Path.h>

#include <sys/stat.h>

namespace kernlink::launcher {
namespace {

/// An unknown program may follow any compiler's habits, so these are more than it will write.
std::vector<std::string> possibleOutputs(const Words &words) {
  std::vector<std::string> paths;
  if (isArchiver(words.front()))
    if (const auto archive =
            llvm::find_if(words, [](const std::string &word) { return word.ends_with(".a"); });
        archive != words.end())
      return {*archive};
  for (size_t i = 1; i < words.size(); ++i) {
    llvm::StringRef word = words[i];
    if (llvm::is_contained({"-o", "--output", "--output-file"}, word) && i + 1 < words.size())
      paths.push_back(words[++i]);
    else if (word.consume_front("--output=") || word.consume_front("--output-file=") ||
             word.consume_front("-o=") || word.consume_front("-o"))
      paths.push_back(word.str());
  }
  // In a parallel build, another command may be writing the files that this one would by default.
  if (!paths.empty())
    return paths;
  if (!hasFlag(words, {"-c", "--compile", "-dc", "--device-c"}))
    paths.emplace_back("a.out");
  for (const std::string &source : allSources(words))
    paths.push_back(llvm::sys::path::stem(source).str() + ".o");
  return paths;
}

/// Changes whenever the file is written. Empty if it is no regular file.
std::string stampOf(const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return "";
  return format("{0} {1} {2}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/// As opposed to link-time IR, assembly, a precompiled header or a bundle of device code.
bool isMachineCode(const std::string &path) {
  using llvm::file_magic;
  file_magic magic;
  return !llvm::identify_magic(path, magic) &&
         llvm::is_contained({file_magic::elf_relocatable, file_magic::elf_executable,
                             file_magic::elf_shared_object, file_magic::archive},
                            magic);
}

/// For those other forms, which plain C++ is compiled to as well.
bool showsGpuCode(const std::string &path) {
  const std::string text = readFileOrNothing(path);
  return llvm::StringRef(text).starts_with(kCompressedBundleMagic) ||
         llvm::any_of(
             std::initializer_list<llvm::StringRef>{
                 "RegisterFatBinary", "RegisterLinkedBinary", "offloading.entry",
                 "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda", "\n.target sm_", kFatBinaryMagic},
             [&](llvm::StringRef sign) { return text.find(sign) != std::string::npos; });
}

/// Its stubs are meant to be joined with an image later, so the check would blame it wrongly.
bool lacksImageOnPurpose(const Words &words) {
  return hasFlag(words, {"--cuda-host-only", "--offload-host-only"}) &&
         !hasFlag(words, {"-fcuda-include-gpubinary"});
}

} // namespace

llvm::Expected<int> runInView(process::Command command, process::Supervisor &supervisor) {
  command.isCaptured = false;
  KL_TRY(const process::Outcome outcome, supervisor.run(command));
  return outcome.status;
}

OutputWatch::OutputWatch(const Words &command) : words(expandOptionsFiles(command)) {
  for (const std::string &path : possibleOutputs(words))
    stamps[path] = stampOf(path);
}

std::vector<std::string> OutputWatch::written() const {
  std::vector<std::string> paths;
  for (const auto &[path, before] : stamps)
    if (const std::string now = stampOf(path); !now.empty() && now != before)
      paths.push_back(path);
  return paths;
}

llvm::Expected<int> OutputWatch::check(std::string reason, const Options &options,
                                       process::Supervisor &supervisor) const {
  std::vector<std::string> objects;
  bool hasOtherForm = false;
  for (const std::string &path : written()) {
    if (isMachineCode(path))
      objects.push_back(path);
    else
      hasOtherForm |= showsGpuCode(path);
  }
  ObjectCheck check{.mayHaveGpuCode = false};
  if (!objects.empty() && !lacksImageOnPurpose(words))
    KL_CHECK(checkObjects(objects, supervisor).moveInto(check));
  if (hasOtherForm) {
    check.mayHaveGpuCode = true;
    check.whyIncomplete = "it is not an object file with machine code";
  }

  bool fails = (!check.faults.empty() && !options.warnOnly) || supervisor.interruption();
  if (!reason.empty() && !supervisor.interruption() &&
      (check.mayHaveGpuCode || !gpuSources(words).empty())) {
    if (!check.whyIncomplete.empty())
      reason += "; nor could all its output be checked: " + check.whyIncomplete;
    reportUnverified("compile", reason, options.isStrict);
    fails |= options.isStrict;
  }
  llvm::errs() << renderFaults(check.faults, options.warnOnly ? "warning" : "error");
  if (fails)
    llvm::for_each(written(), process::removeOutput);
  return fails ? 1 : 0;
}

} // namespace kernlink::launcher
