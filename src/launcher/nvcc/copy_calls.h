// Finds, in the host's text, the arguments whose data goes to or comes from a GPU.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace kernlink::nvcc {

struct CopiedArgument {
  /// Without the casts around it. It points into the text.
  llvm::StringRef expression;
  /// It is the address of a pointer to that data.
  bool isAllocated = false;
};

std::vector<CopiedArgument> copiedArgumentsIn(llvm::StringRef hostText);

} // namespace kernlink::nvcc
