// Over 48 KiB of shared memory, and over 8 blocks in a cluster, take a call of
// cudaFuncSetAttribute with the kernel's handle. This finds the most that such calls may allow.
#pragma once

#include "host/launches/walker.h"

namespace kernlink::host {

class OptInFinder {
public:
  OptInFinder(const Program &program, const Forwarding &forwarding);

  /// `named` are the handles that the function's code refers to.
  void examine(uint64_t function, llvm::ArrayRef<SeenCall> calls, std::set<uint64_t> named);
  /// Some code may opt in for any kernel.
  void allowAnything() { isAnythingAllowed = true; }

  model::OptIns of(uint64_t handle) const;

private:
  void add(const Request &request);

  const Program &program;
  const Forwarding &forwarding;
  std::unordered_map<uint64_t, model::OptIns> byHandle;
  bool isAnythingAllowed = false;
};

} // namespace kernlink::host
