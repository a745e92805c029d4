// Why the runtime refuses a launch with constant values. The limits are from the CUDA Programming
// Guide's table of compute capabilities, and from HIP's documentation of a launch.
#pragma once

#include "model/binary.h"

namespace kernlink::rules {

constexpr uint32_t kKiB = 1024;
constexpr uint32_t kSharedWithoutOptIn = 48 * kKiB;

struct Objection {
  std::string given;  ///< "512 threads"
  std::string reason; ///< "its launch bounds allow 256"
};

/// Each holds a launch to the kernel's code in one image, and so on any GPU that picks that.
using Objector = std::optional<Objection>(const model::LaunchSite &site, const model::Kernel &code,
                                          const model::Target &target);
Objector toBlock, toGrid, toCluster, toMissingOptIn;

/// Holds it to what `gpu` has.
std::optional<Objection> toGpu(const model::LaunchSite &site, const model::Kernel &code,
                               const model::Target &target, const model::Target &gpu);

/// An optimizer also makes a zero of a count that is never zero where the launch is reached.
bool hasZeroExtent(const model::LaunchSite &site);

/// The most shared memory that a block can have. Nothing for a GPU that we do not know.
std::optional<uint32_t> mostSharedBytes(const model::Target &gpu);

} // namespace kernlink::rules
