#include "inspect/link/known_libraries.h"

#include "support/demangle.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {
namespace {

enum class Habit : uint8_t {
  NvidiasOwn,
  AmdsOwn,
  NvidiaSupport,
  AmdSupport,
  Compiles,
  Optional,
  PyTorch,
  KeepsToolImages,
  Probe,
  TunesLaunches,
  VersionNamespace,
  TensileName,
  TensileIndex,
  TensileCode,
  TensileData,
  MiopenData
};

struct KnownHabit {
  Habit habit;
  llvm::StringLiteral
      patterns; ///< Of a library's stem, or of a kernel's, namespace's or file's name.
};

constexpr auto kKnownHabits = std::to_array<KnownHabit>({
    // These choose their kernels by GPU without a sign.
    {Habit::NvidiasOwn,
     "cublas cublaslt cudnn_adv* cudnn_cnn* cudnn_engines_* cudnn_graph cudnn_ops* cudss cufft "
     "cufftw cufftmp curand cusolver cusolvermg cusolvermp cusparse cusparselt "
     "cutensor cutensormg custatevec cutensornet nccl nppc nppial nppicc nppidei nppif nppig nppim "
     "nppist nppisu nppitc npps nvjpeg nvinfer nvinfer_plugin"},
    {Habit::AmdsOwn,
     "hipblaslt hipsparselt hiptensor miopen rccl rocblas rocfft rocrand rocsolver rocsparse"},
    {Habit::NvidiaSupport, "cuda cudart cudnn cufile cupti nvjitlink nvrtc"},
    {Habit::AmdSupport, "amdhip64 hipblas hipfft hiprand hiprtc hipsolver hipsparse"},
    {Habit::Optional, "cusparselt hipblaslt hipsparselt"},
    {Habit::Compiles, "hiprtc nvrtc triton"},
    {Habit::PyTorch,
     "_Z*N3c10* _Z*NK3c10* _ZN2at* _ZNK2at* _ZN5torch* _ZNK5torch* _ZN6caffe2* aoti_torch_*"},
    {Habit::KeepsToolImages, "cupti hsa nvperf_*"},
    {Habit::Probe, "*3cub*11EmptyKernelIvEEvv"},
    {Habit::TunesLaunches, "cub thrust rocprim"},
    {Habit::VersionNamespace, "CUB_ THRUST_ _V_"},
    {Habit::TensileName, "TensileLibrary* Kernels.so-*"},
    {Habit::TensileIndex, "TensileLibrary.* TensileLibrary_gfx* TensileLibrary_lazy_gfx*"},
    {Habit::TensileCode, "*.co *.hsaco"},
    {Habit::TensileData, "*.dat *.dat.zlib *.yaml"},
    {Habit::MiopenData, "gfx*.db gfx*.kdb gfx*db.txt gfx*.model"},
});

// The searches of rocBLAS and hipBLASLt are in the tensile_host.cpp of each.
constexpr auto kGpuFileHabits = std::to_array<GpuFileHabit>({
    {"rocblas",
     "../../Tensile/library library ../rocblas/library ../Tensile/library rocblas/library",
     "ROCBLAS_TENSILE_LIBPATH", true, "rocblas_sgemm"},
    {"hipblaslt", "../Tensile/library library hipblaslt/library", "HIPBLASLT_TENSILE_LIBPATH"},
    {"miopen", "../../share/miopen/db ../share/miopen/db", "", false},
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

const GpuFileHabit *gpuFileHabitOf(llvm::StringRef library) {
  const bool isShared = library.starts_with("lib") && library.contains(".so");
  if (!isShared && !library.ends_with_insensitive(".dll"))
    return nullptr;
  const std::string stem = stemOf(library);
  const auto *row =
      llvm::find_if(kGpuFileHabits, [&](const auto &habit) { return habit.stem == stem; });
  return row == kGpuFileHabits.end() ? nullptr : row;
}

std::optional<model::GpuFile::Role> roleOfGpuFile(llvm::StringRef name, bool isTensile) {
  if (isTensile && hasHabit(Habit::TensileCode, name))
    return model::GpuFile::Code;
  if (!hasHabit(isTensile ? Habit::TensileData : Habit::MiopenData, name))
    return std::nullopt;
  return hasHabit(Habit::TensileIndex, name) ? model::GpuFile::Index : model::GpuFile::Data;
}

bool isTensileName(llvm::StringRef name) { return hasHabit(Habit::TensileName, name); }

bool choosesKernelsUnseen(const model::File &file) {
  const bool hasSoname = !file.binaries.empty() && !file.binaries[0].soname.empty();
  const std::string stem = stemOf(hasSoname ? file.binaries[0].soname : file.relativePath);
  return hasHabit(Habit::NvidiasOwn, stem) || hasHabit(Habit::AmdsOwn, stem);
}

std::optional<model::Vendor> vendorOfLibrary(llvm::StringRef name) {
  const std::string stem = stemOf(name);
  if (hasHabit(Habit::NvidiasOwn, stem) || hasHabit(Habit::NvidiaSupport, stem))
    return model::Vendor::Nvidia;
  return hasHabit(Habit::AmdsOwn, stem) || hasHabit(Habit::AmdSupport, stem)
             ? std::optional(model::Vendor::Amd)
             : std::nullopt;
}

std::optional<model::Runtime> runtimeNamed(llvm::StringRef name) {
  // libcudart.so.12, cudart64_12.dll, or cudart64_110.dll, which is CUDA 11's.
  const bool isDll = name.ends_with_insensitive(".dll");
  llvm::StringRef version = name.split(isDll ? "64_" : ".so.").second;
  uint32_t major = 0;
  version.consumeInteger(10, major);
  major /= isDll && major >= 100 ? 10 : 1;
  const std::string stem = stemOf(name);
  if (stem == "cudart" && major >= 10 && major < 100)
    return model::Runtime{model::Vendor::Nvidia, major};
  if (stem.starts_with("amdhip") && major >= 5 && major < 100)
    return model::Runtime{model::Vendor::Amd, major};
  return std::nullopt;
}

bool isOptionalForUsers(const model::File &file) {
  return hasHabit(Habit::Optional, stemOf(file.relativePath));
}

bool compilesKernels(llvm::StringRef name) { return hasHabit(Habit::Compiles, stemOf(name)); }

bool isDriverFunction(llvm::StringRef symbol) {
  return (symbol.consume_front("cu") || symbol.consume_front("nvml")) && !symbol.empty() &&
         llvm::isUpper(symbol[0]);
}

bool isPyTorchSymbol(llvm::StringRef symbol) { return hasHabit(Habit::PyTorch, symbol); }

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
