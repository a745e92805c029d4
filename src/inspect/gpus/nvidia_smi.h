#pragma once

#include "inspect/gpus/visible_devices.h"

#include <llvm/Support/Error.h>

namespace kernlink::gpus {

/// This machine's NVIDIA cards, in the order in which CUDA numbers them. None if there is no
/// nvidia-smi, and an error with its words if it fails.
llvm::Expected<std::vector<LocalGpu>> nvidiaCards();

} // namespace kernlink::gpus
