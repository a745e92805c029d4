// Which images an answer rests on. Beside those that the GPUs pick, it may be all of a module's.
#pragma once

#include "inspect/gpus/compatibility.h"

namespace kernlink::rules {

/// Whether a picked image lacks something that is `registered`, or a real body for it. Only the
/// other images can then tell a gap from a kernel that works nowhere.
bool restsOnAllImages(llvm::ArrayRef<model::Image> images, const model::Module &registered,
                      llvm::ArrayRef<gpus::Machine> machines);

} // namespace kernlink::rules
