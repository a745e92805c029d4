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
    Runtime
  };

  Driver driver = {};
  Reason reason = Nothing;
  bool isLowerBound = false; ///< No older one will do, but this one may not either.
  Driver forPtx = {};        ///< What its PTX version alone needs.
};

DriverNeed driverNeed(const model::Image &image, const model::Target &gpu,
                      model::System system = model::System::Linux);

/// The same, for an image of a binary whose runtime has a minimum of its own.
DriverNeed driverNeed(const model::Image &image, const model::Target &gpu,
                      const model::Binary &binary);

} // namespace kernlink::gpus
