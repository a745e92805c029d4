#pragma once

#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

/// The GPUs for which the findings of a rule's `onGpu` are told. A GPU that was named is always
/// one.
enum class Scope : uint8_t {
  NamedGpus,
  OwnGpus, ///< If none was named, those that the file was built for.
  Gaps,    ///< The same. The answer does not need the rule, so it does not run for other GPUs.
};

struct Rule : model::RuleInfo {
  /// What one of its errors makes of the file's answer, unless the answer has weighed it.
  model::Obstacle obstacle;
  FileRule *onFile = nullptr;
  GpuRule *onGpu = nullptr;
  Scope scope = Scope::OwnGpus;
  ProcessRule *betweenFiles = nullptr;
};

llvm::ArrayRef<Rule> allRules();

} // namespace kernlink::rules
