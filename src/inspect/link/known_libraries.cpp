#include "inspect/link/known_libraries.h"

#include "support/demangle.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {
namespace {

enum class Habit : uint8_t {
  ChoosesUnseen,
  KeepsToolImages,
  Probe,
  TunesLaunches,
  VersionNamespace
};

struct KnownHabit {
  Habit habit;
  llvm::StringLiteral patterns; ///< Of a library's stem, a kernel's name or a namespace.
};

constexpr auto kKnownHabits = std::to_array<KnownHabit>({
    {Habit::ChoosesUnseen,
     "cublas cublaslt cudnn_adv* cudnn_cnn* cudnn_engines_* cudnn_graph cudnn_ops* cudss cufft "
     "cufftw cufftmp curand cusolver cusolvermg cusolvermp cusparse cusparselt "
     "cutensor cutensormg custatevec cutensornet nccl nppc nppial nppicc nppidei nppif nppig nppim "
     "nppist nppisu nppitc npps nvjpeg nvinfer nvinfer_plugin"},
    {Habit::ChoosesUnseen,
     "hipblaslt hipsparselt hiptensor miopen rccl rocblas rocfft rocrand rocsolver rocsparse"},
    {Habit::KeepsToolImages, "cupti hsa nvperf_*"},
    {Habit::Probe, "*3cub*11EmptyKernelIvEEvv"},
    {Habit::TunesLaunches, "cub thrust rocprim"},
    {Habit::VersionNamespace, "CUB_ THRUST_ _V_"},
});

bool hasHabit(Habit habit, llvm::StringRef name) {
  return llvm::any_of(kKnownHabits, [&](const KnownHabit &row) {
    return row.habit == habit &&
           llvm::any_of(llvm::split(row.patterns, ' '),
                        [&](llvm::StringRef pattern) { return matchesWildcards(pattern, name); });
  });
}

/// "cublaslt" for libcublasLt.so.12, libcublasLt-9f3c1a07.so.12, libcublasLt_static.a and
/// cublasLt64_12.dll.
std::string stemOf(llvm::StringRef name) {
  name = name.substr(name.find_last_of("/\\") + 1);
  name.consume_front("lib");
  name = name.take_until([](char c) { return c == '.' || c == '-'; }).split("64_").first;
  return name.split("_static").first.lower();
}

} // namespace

bool choosesKernelsUnseen(const model::File &file) {
  const bool hasSoname = !file.binaries.empty() && !file.binaries[0].soname.empty();
  return hasHabit(Habit::ChoosesUnseen,
                  stemOf(hasSoname ? file.binaries[0].soname : file.relativePath));
}

bool isToolImage(const model::Binary &binary, const model::Module &module) {
  const bool isLoose = module.loading == model::Loading::ByHand &&
                       module.location.kind == model::Location::Section &&
                       module.images.size() == 1 &&
                       module.images[0].compression == model::Compression::None &&
                       module.images[0].range.size == module.location.range.size;
  if (!isLoose)
    return false;
  const model::Image &image = module.images[0];
  const auto isMarker = [&](const model::Kernel &kernel) {
    return image.kind == model::ImageKind::Ptx && kernel.body == model::Body::Empty;
  };
  return hasHabit(Habit::KeepsToolImages, stemOf(binary.soname)) ||
         (!image.unread && llvm::all_of(image.kernels, isMarker));
}

bool isProbe(model::Name kernel) {
  return kernel.view().ends_with("vv") && hasHabit(Habit::Probe, kernel.view());
}

bool isTunedByItsLibrary(model::Name kernel) {
  const std::string name = templateName(kernel.view());
  return llvm::any_of(llvm::drop_end(llvm::to_vector(llvm::split(name, "::"))),
                      [](llvm::StringRef scope) { return hasHabit(Habit::TunesLaunches, scope); });
}

bool isVersionNamespace(llvm::StringRef identifier) {
  const llvm::StringRef prefix = identifier.take_until(llvm::isDigit);
  return identifier.substr(prefix.size()).take_while(llvm::isDigit).size() >= 6 &&
         hasHabit(Habit::VersionNamespace, prefix);
}

} // namespace kernlink::rules
