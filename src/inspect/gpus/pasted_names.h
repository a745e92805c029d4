#pragma once

#include <llvm/ADT/StringRef.h>

namespace kernlink::gpus {

/// `text` without what Slurm, Kubernetes, lspci and PyTorch write around the name of a GPU.
std::string withoutToolSyntax(llvm::StringRef text);

} // namespace kernlink::gpus
