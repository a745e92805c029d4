// Follows host code from each `<<<>>>` to the kernel that it launches.
#pragma once

#include "host/launches/call_sites.h"
#include "model/binary.h"

namespace kernlink::host {

struct LaunchQuestion {
  /// For each kernel's handle, the constructors that register it.
  std::multimap<uint64_t, uint64_t> registeringConstructors;
  const CallSites &sites;
  /// How many bytes of code may be interpreted.
  uint64_t budget;
};

struct FollowedLaunch {
  uint64_t handle = 0;
  uint64_t site = 0;
  uint64_t function = 0;
  model::Shape block = {};
  bool isUnconditional = false; ///< Within its function.
  /// A constructor that makes it before the kernel is registered, or 0.
  uint64_t earlyConstructor = 0;
  bool isAlwaysEarly = false;
};

struct FollowedLaunches {
  std::vector<FollowedLaunch> launches;
  bool isWhole = true; ///< The budget was enough.
};

FollowedLaunches followLaunches(HostCode &code, const LaunchQuestion &question,
                                NullLaunchFinder &nullLaunches);

std::vector<model::LaunchSite> describeLaunches(const Program &program,
                                                llvm::ArrayRef<FollowedLaunch> launches);

} // namespace kernlink::host
