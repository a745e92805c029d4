#include "inspect/scan/linked_runtime.h"

#include "support/byte_search.h"

namespace kernlink::scan {
namespace {

using model::Vendor;

/// The digits of libcudart.so.12, of cudart64_12.dll, or of cudart64_110.dll, which is CUDA 11's.
uint32_t majorVersionIn(llvm::StringRef name) {
  const bool isDll = name.ends_with(".dll");
  llvm::StringRef version = name.split(isDll ? "64_" : ".so.").second;
  uint32_t major = 0;
  if (version.consumeInteger(10, major))
    return 0;
  return isDll && major >= 100 ? major / 10 : major;
}

std::optional<model::Runtime> sharedRuntime(llvm::ArrayRef<llvm::StringRef> libraries) {
  for (const llvm::StringRef library : libraries) {
    const std::string name = library.lower();
    // auditwheel and delvewheel put a hash before the extension.
    const bool isCuda = name.starts_with("libcudart.") || name.starts_with("libcudart-") ||
                        name.starts_with("cudart64_");
    const bool isHip = name.starts_with("libamdhip64") || name.starts_with("amdhip64_");
    const uint32_t major = majorVersionIn(name);
    if ((isCuda || isHip) && major >= (isCuda ? 10 : 5) && major < 100)
      return model::Runtime{isCuda ? Vendor::Nvidia : Vendor::Amd, major};
  }
  return std::nullopt;
}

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
  if (const std::optional<model::Runtime> runtime = sharedRuntime(file.neededLibraries))
    return runtime;
  const uint32_t major = staticRuntime(file.sections, newestToolkit(binary));
  return major >= 10 ? std::optional(model::Runtime{Vendor::Nvidia, major}) : std::nullopt;
}

} // namespace kernlink::scan
