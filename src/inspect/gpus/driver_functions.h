#pragma once

#include <llvm/ADT/StringRef.h>

namespace kernlink::gpus {

/// The first CUDA release that we know to have a function of the driver: 128 for 12.8. It is 0 for
/// one that 12.0 has, and for one that we do not know.
uint32_t firstCudaWith(llvm::StringRef function);

} // namespace kernlink::gpus
