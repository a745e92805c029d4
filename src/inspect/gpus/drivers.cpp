#include "inspect/gpus/drivers.h"

#include "inspect/gpus/gpu_table.h"
#include "support/error.h"

namespace kernlink::gpus {
namespace {

using model::System;
using model::Vendor;

struct CudaRelease {
  uint32_t release;
  uint32_t ptx;
  std::array<uint32_t, 3> driver;
  std::array<uint32_t, 3> windowsDriver; ///< From 13.0 on the notes name none, so it is the branch.
  const char *source;

  Driver driverOn(System system) const {
    return {Vendor::Nvidia, system == System::Windows ? windowsDriver : driver};
  }
};

constexpr const char *kReleaseNotes =
    "CUDA Toolkit Release Notes, 'CUDA Toolkit and Corresponding Driver Versions'; "
    "PTX version from cuda-python, _ptx_utils.py";
constexpr const char *kBranchOnly =
    "PTX version from cuda-python, _ptx_utils.py; 12.7 had no toolkit, so its branch is inferred";

constexpr std::array kCudaReleases{
    CudaRelease{100, 63, {410, 48, 0}, {411, 31, 0}, kReleaseNotes},
    CudaRelease{101, 64, {418, 39, 0}, {418, 96, 0}, kReleaseNotes},
    CudaRelease{102, 65, {440, 33, 0}, {441, 22, 0}, kReleaseNotes},
    CudaRelease{110, 70, {450, 36, 6}, {451, 22, 0}, kReleaseNotes},
    CudaRelease{111, 71, {455, 23, 0}, {456, 38, 0}, kReleaseNotes},
    CudaRelease{112, 72, {460, 27, 3}, {460, 82, 0}, kReleaseNotes},
    CudaRelease{113, 73, {465, 19, 1}, {465, 89, 0}, kReleaseNotes},
    CudaRelease{114, 74, {470, 42, 1}, {471, 11, 0}, kReleaseNotes},
    CudaRelease{115, 75, {495, 29, 5}, {496, 4, 0}, kReleaseNotes},
    CudaRelease{116, 76, {510, 39, 1}, {511, 23, 0}, kReleaseNotes},
    CudaRelease{117, 77, {515, 43, 4}, {516, 1, 0}, kReleaseNotes},
    CudaRelease{118, 78, {520, 61, 5}, {520, 6, 0}, kReleaseNotes},
    CudaRelease{120, 80, {525, 60, 13}, {527, 41, 0}, kReleaseNotes},
    CudaRelease{121, 81, {530, 30, 2}, {531, 14, 0}, kReleaseNotes},
    CudaRelease{122, 82, {535, 54, 3}, {536, 25, 0}, kReleaseNotes},
    CudaRelease{123, 83, {545, 23, 6}, {545, 84, 0}, kReleaseNotes},
    CudaRelease{124, 84, {550, 54, 14}, {551, 61, 0}, kReleaseNotes},
    CudaRelease{125, 85, {555, 42, 2}, {555, 85, 0}, kReleaseNotes},
    CudaRelease{126, 85, {560, 28, 3}, {560, 76, 0}, kReleaseNotes},
    CudaRelease{127, 86, {565, 0, 0}, {565, 0, 0}, kBranchOnly},
    CudaRelease{128, 87, {570, 26, 0}, {570, 65, 0}, kReleaseNotes},
    CudaRelease{129, 88, {575, 51, 3}, {576, 2, 0}, kReleaseNotes},
    CudaRelease{130, 90, {580, 65, 6}, {580, 0, 0}, kReleaseNotes},
    CudaRelease{131, 91, {590, 44, 1}, {590, 0, 0}, kReleaseNotes},
    CudaRelease{132, 92, {595, 45, 4}, {595, 0, 0}, kReleaseNotes},
    CudaRelease{133, 93, {610, 43, 2}, {610, 0, 0}, kReleaseNotes},
};

/// On Windows a branch need have no release of its own number, so it is the toolkit's driver.
Driver branchOfCuda(uint32_t release, System system) {
  Driver driver = driverOfCuda(release, system);
  if (driver.alias.empty() && system == System::Linux)
    driver.version = {driver.version[0], 0, 0};
  return driver;
}

Driver driverOfPtx(uint32_t version, System system) {
  for (const CudaRelease &row : kCudaReleases)
    if (row.ptx >= version)
      return row.driverOn(system);
  return driverOfCuda(kCudaReleases.back().release + version - kCudaReleases.back().ptx);
}

/// `provenBy` is the oldest that is known to do, if `driver` is not.
void require(DriverNeed &need, const Driver &driver, DriverNeed::Reason reason,
             const Driver &provenBy = {}) {
  if (driver > need.driver) {
    need.driver = driver;
    need.reason = reason;
  }
  need.provenBy = std::max({need.provenBy, driver, provenBy});
}

DriverNeed nvidiaNeed(const model::Image &image, const model::Target &gpu, System system) {
  DriverNeed need = targetNeed(image, gpu);
  if (image.kind == model::ImageKind::Ptx) {
    need.forPtx = driverOfPtx(image.version, system);
    require(need, need.forPtx, DriverNeed::PtxVersion);
  } else if (image.version >= 100) {
    // NVIDIA, "CUDA Compatibility": machine code runs on every driver of its major release.
    require(need, branchOfCuda(image.version / 10 * 10, system), DriverNeed::Toolkit);
  }
  // The nvcc manual, --compress-mode.
  if (image.compression == model::Compression::Zstd)
    require(need, driverOfCuda(124, system), DriverNeed::Zstd);
  // Drivers knew Thor by its old number first.
  const uint32_t sm = isThor(gpu.sm) && isThor(image.target.sm) ? image.target.sm : gpu.sm;
  if (const Architecture *architecture = findArchitecture(sm);
      architecture && architecture->firstCuda != 0)
    require(need, branchOfCuda(architecture->firstCuda, system), DriverNeed::NewGpu);
  return need;
}

DriverNeed amdNeed(const model::Image &image, const model::Target &gpu) {
  DriverNeed need = targetNeed(image, gpu);
  if (image.kind == model::ImageKind::CodeObject && image.version >= 4) {
    // Seen: 5.2 loads version 4, but not version 5 as Clang 22 writes it; 5.7 loads that.
    // Version 6: LLVM pull requests 76954 and 130963. No later version exists yet.
    constexpr auto kReleases =
        std::to_array<std::pair<uint32_t, uint32_t>>({{41, 52}, {53, 57}, {63, 63}, {70, kNoRocm}});
    const auto [first, proven] = kReleases[std::min<size_t>(image.version - 4, 3)];
    require(need, rocmRelease(first), DriverNeed::CodeObjectVersion, rocmRelease(proven));
  }
  // RCCL pull request 1704. Seen: 6.3.3 refuses version 3, and 6.4.3 loads it.
  if (image.compression != model::Compression::None && image.bundleVersion >= 3)
    require(need, rocmRelease(64), DriverNeed::CompressedBundle, {Vendor::Amd, {6, 4, 3}});
  else if (image.compression != model::Compression::None && image.bundleVersion != 0)
    require(need, rocmRelease(62), DriverNeed::CompressedBundle);
  if (const AmdProcessor *processor = findProcessor(gpu.processor))
    require(need, rocmRelease(processor->firstRocm), DriverNeed::NewGpu,
            rocmRelease(processor->provenRocm));
  return need;
}

} // namespace

Driver driverOfCuda(uint32_t release, System system) {
  for (const CudaRelease &row : kCudaReleases)
    if (row.release >= release)
      return row.driverOn(system);
  // Past the table, all we know is that it takes a later branch than the last.
  const uint32_t last = kCudaReleases.back().driver[0];
  return {Vendor::Nvidia, {last + 5, 0, release}, format("newer than {0}", last)};
}

Driver rocmRelease(uint32_t release) { return {Vendor::Amd, {release / 10, release % 10, 0}}; }

// Seen: 5.2.3 and 6.0.2 do not, and 5.7.1 and 6.1.0 do. See HIP's PlatformState::init.
Driver firstTolerantRocm(uint32_t major) { return rocmRelease(major <= 5 ? 57 : 61); }

// NVIDIA, "CUDA Compatibility". HIP's library has the major version of its ROCm, from 5 on.
Driver driverOfRuntime(const model::Runtime &runtime, System system) {
  return runtime.vendor == Vendor::Nvidia ? branchOfCuda(runtime.major * 10, system)
                                          : rocmRelease(runtime.major * 10);
}

std::optional<Driver> firstDriver(const model::Target &gpu, System system) {
  // Drivers knew Thor by its old number first.
  const DriverNeed need =
      driverNeed({.target = isThor(gpu.sm) ? model::Target{.sm = 101} : gpu}, gpu, system);
  return need.reason == DriverNeed::NewGpu ? std::optional(need.driver) : std::nullopt;
}

bool isCudaRelease(uint32_t release) {
  const uint32_t last = kCudaReleases.back().release;
  constexpr uint32_t kFarFuture = 60; // Beyond that, a typing error.
  return release > last ? release < last + kFarFuture
                        : std::ranges::count(kCudaReleases, release, &CudaRelease::release) != 0;
}

std::optional<Driver> lastDriver(const model::Target &gpu) {
  const Architecture *architecture = findArchitecture(gpu.sm);
  if (!architecture || architecture->lastBranch == 0)
    return std::nullopt;
  return Driver{Vendor::Nvidia, {architecture->lastBranch, Driver::kAny, Driver::kAny}};
}

bool DriverNeed::leavesOpen(const Driver &named) const {
  // Past our table, the number of an NVIDIA driver does not tell its CUDA release.
  return named >= driver && (named < provenBy || (!driver.alias.empty() && named.alias.empty()));
}

DriverNeed targetNeed(const model::Image &image, const model::Target &gpu) {
  DriverNeed need{{gpu.vendor, {}}};
  if (image.kind == model::ImageKind::SpirV) // AMD, "ROCm support for SPIR-V".
    require(need, rocmRelease(64), DriverNeed::SpirV);
  else if (image.target.processor.ends_with("-generic")) // Seen: 6.3.3 does not, and 6.4.3 does.
    require(need, rocmRelease(64), DriverNeed::GenericTarget);
  else if ((isTegra(gpu.sm) || isTegra(image.target.sm)) && !isThor(gpu.sm) &&
           image.target.sm != gpu.sm && !image.target.isVirtual)
    require(need, branchOfCuda(132, System::Linux), DriverNeed::SharedWithJetson); // nvJitLink.
  return need;
}

DriverNeed driverNeed(const model::Image &image, const model::Target &gpu, System system) {
  return image.target.vendor == Vendor::Nvidia ? nvidiaNeed(image, gpu, system)
                                               : amdNeed(image, gpu);
}

DriverNeed driverNeed(const model::Image &image, const model::Target &gpu,
                      const model::Binary &binary) {
  DriverNeed need = driverNeed(image, gpu, binary.system);
  const std::optional<model::Runtime> &runtime = binary.runtime;
  if (runtime && runtime->vendor == gpu.vendor)
    require(need, driverOfRuntime(*runtime, binary.system), DriverNeed::Runtime);
  return need;
}

} // namespace kernlink::gpus
