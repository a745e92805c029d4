// The reports of `prune` and of `list --gpu`. docs/json.md has the fields.
#pragma once

#include "model/pruned.h"
#include "model/usage.h"

#include <llvm/ADT/ArrayRef.h>

namespace kernlink::report {

/// All but the files that were refused.
std::string pruneText(const model::PruneRun &run, bool isDryRun, bool isVerbose);
std::string pruneJson(const model::PruneRun &run, bool isDryRun);

/// Unless `isVerbose`, only the largest files and templates have a row.
std::string usageText(const model::Usage &usage, bool isVerbose);

struct StayWords {
  const char *key; ///< In JSON.
  const char *phrase;
};
StayWords wordsFor(model::Stay reason);

/// "sm_80, sm_90".
std::string targetList(llvm::ArrayRef<model::Target> targets);

} // namespace kernlink::report
