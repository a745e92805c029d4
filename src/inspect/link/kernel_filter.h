#pragma once

#include "model/name.h"

#include <llvm/ADT/ArrayRef.h>

#include <unordered_map>

namespace kernlink::rules {

/// The kernels that --kernel asks for: those whose mangled or demangled name holds one of the
/// patterns. No pattern means all.
class KernelFilter {
public:
  explicit KernelFilter(llvm::ArrayRef<std::string> patterns = {}) : patterns(patterns) {}

  bool isNarrowing() const { return !patterns.empty(); }
  bool matches(model::Name name) const;

private:
  std::vector<std::string> patterns;
  mutable std::unordered_map<model::Name, bool> answers;
};

} // namespace kernlink::rules
