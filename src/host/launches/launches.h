// Follows host code from each launch to the kernel that it launches.
#pragma once

#include "host/launches/call_sites.h"
#include "host/recover.h"

namespace kernlink::host {

struct LaunchQuestion {
  /// For each kernel's handle, the constructors that register it.
  std::multimap<uint64_t, uint64_t> registeringConstructors;
  std::unordered_set<uint64_t> variables; ///< The symbols that are registered.
  const CallSites &sites;
  const ShareWork &share;
  std::function<InstructionSet &()> instructionsOfThread;
};

struct FollowedLaunch {
  uint64_t handle = 0;
  uint64_t site = 0;
  uint64_t function = 0;
  model::LaunchConfiguration configuration = {};
  bool isUnconditional = false; ///< Within its function.
  /// A constructor that makes it before the kernel is registered, or 0.
  uint64_t earlyConstructor = 0;
  bool isAlwaysEarly = false;
  model::OptIns optIns = {};
};

struct FollowedLaunches {
  std::vector<FollowedLaunch> launches;
  std::vector<model::StrayAddress> strayAddresses;
  bool asksAboutGpu = false;
  uint64_t intricateFunction = 0; ///< One that launches, and is past the limit of steps.
};

FollowedLaunches followLaunches(HostCode &code, const LaunchQuestion &question,
                                NullLaunchFinder &nullLaunches);

std::vector<model::LaunchSite> describeLaunches(const Program &program,
                                                llvm::ArrayRef<FollowedLaunch> launches);

} // namespace kernlink::host
