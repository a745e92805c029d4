// The opening of a generated header, which does not depend on the image.
#pragma once

#include "bind/read/interface.h"

#include <llvm/ADT/StringRef.h>

#include <string>

namespace kernlink::bind {

/// Our own `text`, with "gpu" and "GPU" turned into the runtime's prefix, as in `gpuError_t`.
std::string forVendor(llvm::StringRef text, model::Vendor vendor);

/// The includes, types and macros that open every generated header.
std::string supportCode(const Interface &interface);

} // namespace kernlink::bind
