// Each container image is a machine of its own: its files never meet those of another.
#pragma once

#include "inspect/rules/rules.h"

namespace kernlink::rules {

using ImageFiles = llvm::ArrayRef<model::File>;

/// In the order in which they were found. The files that are in no image count as one.
std::vector<ImageFiles> groupByImage(llvm::MutableArrayRef<model::File> files);

/// As `check`, with a result for each image if there are several. Puts each one's files together.
model::Report checkEachPlatform(llvm::MutableArrayRef<model::File> files, const Question &question);

} // namespace kernlink::rules
