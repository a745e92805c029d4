// Compiles ahead of time what the driver would compile at the first launch.
#pragma once

#include "device/image.h"

namespace kernlink::prune {

/// The ptxas on the PATH.
llvm::Expected<std::string> findPtxas();

/// A fat binary of one cubin for `gpu`. `options` are those that the PTX was stored with.
llvm::Expected<std::string> compilePtx(const std::string &ptxas, const device::Entry &ptx,
                                       llvm::StringRef options, const model::Target &gpu);

} // namespace kernlink::prune
