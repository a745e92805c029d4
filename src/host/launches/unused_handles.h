#pragma once

#include "host/launches/launches.h"

namespace kernlink::host {

/// Where one name has several handles, marks those that no host code can launch.
void markUnusedHandles(HostCode &code, llvm::ArrayRef<model::Registration *> kernels,
                       llvm::ArrayRef<FollowedLaunch> launches,
                       const std::set<uint64_t> &registrationSites);

} // namespace kernlink::host
