// `kernlink prune`. docs/prune.md says what it keeps, and what that rests on.
#pragma once

#include "inspect/rules/rules.h"
#include "model/progress.h"
#include "model/pruned.h"
#include "prune/options.h"

#include <llvm/Support/Error.h>

namespace kernlink::prune {

/// Gives an outcome for each file with GPU code, and each that failed. One that fails does not
/// stop the others.
llvm::Expected<std::vector<model::Pruning>> prune(const Options &options,
                                                  const rules::Question &question,
                                                  const model::ProgressListener &onProgress);

} // namespace kernlink::prune
