// `kernlink prune`. docs/prune.md says what it keeps, and what that rests on.
#pragma once

#include "inspect/rules/rules.h"
#include "model/progress.h"
#include "model/pruned.h"
#include "prune/options.h"

#include <llvm/Support/Error.h>

namespace kernlink::prune {

/// A file that cannot be pruned does not stop the others. One that cannot be copied with its folder
/// does.
llvm::Expected<model::PruneRun> prune(const Options &options, const rules::Question &question,
                                      const model::ProgressListener &onProgress);

} // namespace kernlink::prune
