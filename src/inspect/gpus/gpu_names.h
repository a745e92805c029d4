#pragma once

#include "inspect/gpus/compatibility.h"

#include <llvm/Support/Error.h>

#include <vector>

namespace kernlink::gpus {

/// The GPUs in what someone typed or pasted: "sm_90", "9.0", "NVIDIA H100 80GB HBM3",
/// "gfx90a:xnack-", or a list such as "8.0;8.6+PTX". An unknown name gets the nearest known ones.
llvm::Expected<std::vector<Machine>> parseGpus(llvm::StringRef pasted);

} // namespace kernlink::gpus
