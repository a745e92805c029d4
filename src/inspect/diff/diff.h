// Two releases -> what the later one lost.
#pragma once

#include "inspect/rules/rules.h"
#include "model/difference.h"

namespace kernlink::rules {

/// Where both releases have several platforms, it compares like with like. If the question names
/// GPUs, only what those pick counts.
model::Difference diff(llvm::MutableArrayRef<model::File> before,
                       llvm::MutableArrayRef<model::File> after, const Question &question);

/// What changed for the owner of each GPU: the answer, the oldest driver, and kernels gone hollow.
void compareGpus(llvm::ArrayRef<model::File> before, llvm::ArrayRef<model::File> after,
                 Question question, model::Difference &difference);

} // namespace kernlink::rules
