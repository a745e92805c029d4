// `list --gpu`: how much of each file's GPU code the named GPUs use.
#pragma once

#include "inspect/rules/rules.h"
#include "model/usage.h"

namespace kernlink::prune {

model::Usage usageOf(llvm::ArrayRef<model::File> files, const rules::Question &question);

} // namespace kernlink::prune
