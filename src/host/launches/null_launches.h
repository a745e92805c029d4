// nvcc's body for a template's instance that the device side lacks is
// cudaLaunchKernel(0, 0, 0, 0, 0, 0).
#pragma once

#include "host/launches/host_code.h"

#include <map>

namespace kernlink::host {

class NullLaunchFinder {
public:
  explicit NullLaunchFinder(HostCode &code) : code(code) {}

  /// Looks at one call of a function that was walked.
  void examine(const SeenCall &call);
  /// Looks at the first call after a place where arguments seem to be set to zero.
  void examineAfter(uint64_t address);

  /// Calls are named by their return addresses.
  std::set<uint64_t> launches;
  /// Calls with the very arguments of one, whose callee we could not find.
  std::set<uint64_t> unfollowed;

private:
  bool launchesItsArgument(uint64_t callee);

  HostCode &code;
  std::map<uint64_t, bool> callees;
  std::set<uint64_t> walked;
};

} // namespace kernlink::host
