#pragma once

#include "inspect/gpus/compatibility.h"

#include <llvm/Support/Error.h>

namespace kernlink::gpus {

/// The GPUs that a program started here would see, with their drivers. An error if there is none.
llvm::Expected<std::vector<Machine>> nativeMachines();

/// The AMD GPUs in the kernel driver's topology folder, as HIP would see them.
llvm::Expected<std::vector<model::Target>> amdGpusIn(const llvm::Twine &topologyNodes);

} // namespace kernlink::gpus
