#pragma once

#include <string>
#include <vector>

namespace kernlink::reduce {

struct ReduceOptions {
  std::vector<std::string> command;
  std::string output;
  /// 0 for no limit.
  unsigned timeoutSeconds = 0;
  /// 0 for as many as there are cores.
  unsigned jobs = 0;
  /// Set when C-Vise calls us back to test a candidate, which `command` then names.
  std::string probeFolder;
  /// Set when a wrapper's compiler is replaced by us, to write its command to `output`.
  bool recordsCall = false;
};

/// `kernlink reduce`. Returns the exit code.
int runReduce(const ReduceOptions &options);

} // namespace kernlink::reduce
