// Which image of a module a GPU's driver loads. docs/gpus.md has the rules and their sources.
#pragma once

#include "inspect/gpus/drivers.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace kernlink::gpus {

/// A GPU, and as much else of its machine as we are told.
struct Machine {
  model::Target gpu;
  std::optional<Driver> driver = {};
  model::Cpu cpu = model::Cpu::Unspecified;
  std::string product = {}; ///< If it was named by one.
  model::System system = model::System::Linux;
  /// The other AMD GPUs that HIP sees there, before and after this one.
  std::vector<model::Target> earlierGpus = {};
  std::vector<model::Target> laterGpus = {};

  /// As it is for a file of that system. There, a number that only Linux has means its branch.
  Machine running(model::System wanted) const;

  /// Its driver, or else the last that there is for the GPU. Nothing if it could be any.
  std::optional<Driver> newestDriver() const { return driver ? driver : lastDriver(gpu); }
};

/// Why `image` cannot run on `gpu` with any driver; null if it can.
const char *mismatch(const model::Image &image, const model::Target &gpu);

/// Whether the only obstacle is an AMD feature that `gpu` does not state, and whose default is
/// the other setting.
bool needsOtherDefault(const model::Image &image, const model::Target &gpu);

/// The images that the machine may try to load: one for its driver, or if that is not known, what
/// each release tries, oldest first. A release goes by targets alone, and never tries a second.
llvm::SmallVector<size_t, 2> picks(llvm::ArrayRef<model::Image> images, const Machine &machine);

/// What the machine's driver and each later one try, oldest first.
llvm::SmallVector<size_t, 2> picksFromNowOn(llvm::ArrayRef<model::Image> images,
                                            const Machine &machine);

/// The first of `picks`.
std::optional<size_t> pick(llvm::ArrayRef<model::Image> images, const Machine &machine);

/// That image, unless it is too new for the machine's driver.
std::optional<size_t> choose(llvm::ArrayRef<model::Image> images, const Machine &machine);

/// A neighbour that none of the images fits, so that HIP does not load this GPU's own; or null.
const model::Target *blockingNeighbour(llvm::ArrayRef<model::Image> images, const Machine &machine);

} // namespace kernlink::gpus
