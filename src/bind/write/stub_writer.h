// The symbols that callers who write <<<>>> link to.
//
//                              CUDA                     HIP
//   stub                       both symbols             the __device_stub__ symbol
//   handle                     the stub's address       the kernel's own symbol: data, holding the
//                                                       stub's address
#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

/// What must come before the generated header is included.
std::string stubPreamble(const Interface &interface);

std::string stubIncludes(const Interface &interface);

/// `privatePrefix` is an identifier that no other module has.
std::string writeStubs(const Interface &interface, llvm::StringRef privatePrefix);

/// C++ for the handle of kernel `index`. Empty if it has no symbol that could be one.
std::string handleOfStub(const Interface &interface, size_t index);

} // namespace kernlink::bind
