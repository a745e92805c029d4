// The generated code that every launch goes through. It is both C11 and C++17.
#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

/// The structs that callers fill in and read.
std::string launchTypes(const Interface &interface);

/// The `static inline` functions behind each kernel's own. C++ has them in the header, because the
/// default stream is a choice of each source file; C has them in the source.
std::string launchCode(const Interface &interface);

/// An initializer of KernlinkNeeds.
std::string needsOf(const BoundKernel &kernel);

} // namespace kernlink::bind
