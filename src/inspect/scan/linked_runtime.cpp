#include "inspect/scan/linked_runtime.h"

#include "inspect/link/known_libraries.h"
#include "support/byte_search.h"

namespace kernlink::scan {
namespace {

using model::Vendor;

/// A toolkit's code needs that toolkit's runtime, or a later one.
uint32_t newestToolkit(const model::Binary &binary) {
  uint32_t major = 0;
  for (const model::Module &module : binary.modules)
    for (const model::Image &image : module.images)
      if (image.kind == model::ImageKind::Cubin)
        major = std::max(major, image.version / 10);
  return major;
}

/// Whether `test` holds for any piece. They overlap by a name's length, and fit in a core's cache.
bool searchPieces(ByteView bytes, llvm::function_ref<bool(llvm::StringRef)> test) {
  constexpr uint64_t kPieceBytes = 16384;
  constexpr uint64_t kOverlap = 64;
  for (uint64_t at = 0; at < bytes.size(); at += kPieceBytes) {
    if (test(bytes.text().substr(at, kPieceBytes + kOverlap)))
      return true;
  }
  return false;
}

/// The static runtime has the names of the functions that it offers and calls.
uint32_t staticRuntime(llvm::ArrayRef<elf::Section> sections, uint32_t atLeast) {
  constexpr std::array<std::pair<uint32_t, llvm::StringLiteral>, 2> kFirstNamed{
      {{13, "cudaLogsRegisterCallback"}, {12, "cuGetProcAddress_v2"}}};
  const auto *data = llvm::find_if(sections, [](const elf::Section &section) {
    return section.name == ".rodata" || section.name == ".rdata";
  });
  if (data == sections.end())
    return atLeast;
  uint32_t newest = atLeast;
  searchPieces(data->bytes, [&](llvm::StringRef piece) {
    for (const auto &[major, name] : kFirstNamed)
      if (major > newest && holdsWord(piece, name))
        newest = major;
    return newest >= kFirstNamed[0].first;
  });
  const auto namesError = [](llvm::StringRef piece) {
    return holdsWord(piece, "cudaErrorInsufficientDriver");
  };
  return newest > atLeast && searchPieces(data->bytes, namesError) ? newest : atLeast;
}

} // namespace

std::optional<model::Runtime> linkedRuntime(const model::Binary &binary,
                                            const host::HostFile &file) {
  for (const llvm::StringRef name : file.neededLibraries)
    if (const std::optional<model::Runtime> runtime = rules::runtimeNamed(name))
      return runtime;
  const uint32_t major = staticRuntime(file.sections, newestToolkit(binary));
  return major >= 10 ? std::optional(model::Runtime{Vendor::Nvidia, major}) : std::nullopt;
}

} // namespace kernlink::scan
