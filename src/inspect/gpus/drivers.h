// Which drivers know a GPU, and can load an image. docs/gpus.md has the rules and their sources.
#pragma once

#include "model/binary.h"
#include "model/driver.h"

namespace kernlink::gpus {

using model::Driver;

/// The first driver of a CUDA release, given as 124 for 12.4.
Driver driverOfCuda(uint32_t release, model::System system = model::System::Linux);

/// The oldest driver that a runtime runs on.
Driver driverOfRuntime(const model::Runtime &runtime, model::System system = model::System::Linux);

/// The oldest that knows the GPU, if some of those that we know do not.
std::optional<Driver> firstDriver(const model::Target &gpu, model::System system);

/// Given as 64 for 6.4.
Driver rocmRelease(uint32_t release);

/// The first ROCm from that major version on that starts although a module has no code for the GPU.
Driver firstTolerantRocm(uint32_t major);

/// Whether there was such a release, or may yet be one.
bool isCudaRelease(uint32_t release);

/// The last branch that drives the GPU, if later ones have dropped it.
std::optional<Driver> lastDriver(const model::Target &gpu);

/// The oldest driver that can load an image on a GPU.
struct DriverNeed {
  enum Reason : uint8_t {
    Nothing,
    PtxVersion,
    Toolkit,
    Zstd,
    NewGpu,
    CodeObjectVersion,
    CompressedBundle,
    Runtime,
    GenericTarget,
    SpirV,
    SharedWithJetson
  };

  Driver driver = {};
  Reason reason = Nothing;
  Driver forPtx = {};   ///< What its PTX version alone needs.
  Driver provenBy = {}; ///< The oldest that is known to do.

  /// No older one than `driver` will do, but that may not either.
  bool isLowerBound() const { return provenBy > driver; }
  /// Whether `named` is new enough by all that we know, but may still be too old.
  bool leavesOpen(const Driver &named) const;
};

/// What it takes to see that the image's target fits the GPU, where not every driver does.
DriverNeed targetNeed(const model::Image &image, const model::Target &gpu);

DriverNeed driverNeed(const model::Image &image, const model::Target &gpu,
                      model::System system = model::System::Linux);

/// The same, for an image of a binary whose runtime has a minimum of its own.
DriverNeed driverNeed(const model::Image &image, const model::Target &gpu,
                      const model::Binary &binary);

} // namespace kernlink::gpus
