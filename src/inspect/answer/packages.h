// Files' answers -> their packages'.
#pragma once

#include "inspect/answer/tally.h"
#include "inspect/link/linked_file.h"

namespace kernlink::rules {

/// What a file's answer on one GPU came from.
struct FileTrial {
  const model::File *file;
  Tally tally = {};
  /// They become text only if the package's answer is partly.
  std::vector<std::pair<const LinkedModule *, model::Name>> gaps = {};
};

/// Lets each installed file fail with those that it needs, and gives each its package's answer.
void settlePackages(llvm::ArrayRef<FileTrial> trials,
                    llvm::MutableArrayRef<model::FileAnswer> answers);

} // namespace kernlink::rules
