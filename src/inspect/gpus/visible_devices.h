// CUDA_VISIBLE_DEVICES and its twins are lists such as "0,2" or "GPU-8932f937".
#pragma once

#include "inspect/gpus/compatibility.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::gpus {

struct LocalGpu {
  Machine machine;
  std::vector<std::string> uuids = {}; ///< Its own, and those of its MIG instances.
};

/// The cards that `list` names, by their places in `cards` or by the start of a UUID. As in CUDA
/// and ROCm, the list ends at the first item that names no single card.
std::vector<LocalGpu> visibleCards(llvm::ArrayRef<LocalGpu> cards, llvm::StringRef list);

} // namespace kernlink::gpus
