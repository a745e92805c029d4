// The few facts about an image that only `bind` needs, and that the model therefore leaves out.
#pragma once

#include "bind/read/module.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace kernlink::bind {

struct ImageDetails {
  llvm::StringSet<> localKernels = {};
  llvm::StringMap<InitialValue> managedValues = {};
  std::string compatibility = {}; ///< A cubin's `.nv.compat` section.
};

llvm::Expected<ImageDetails> readDetails(model::ImageKind kind, llvm::StringRef contents);

} // namespace kernlink::bind
