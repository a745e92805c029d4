// What differs between the four interfaces that generated code can call: CUDA's runtime and driver,
// and HIP's runtime and module API. All text here is both C11 and C++17.
#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

struct Backend {
  /// In C++, the namespace of the launch code, since one file may use both APIs of a vendor.
  llvm::StringRef space;
  llvm::StringRef error;
  llvm::StringRef invalidValue;
  llvm::StringRef handle;
  llvm::StringRef graph;
  llvm::StringRef node;
  llvm::StringRef graphExec;
  /// Defines the four actions of launch_text.cpp, and kernlinkPerform.
  std::string calls;
};

Backend backendFor(const Interface &interface);

} // namespace kernlink::bind
