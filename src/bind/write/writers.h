// Interface -> the text of the header and the source.
#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

/// The names that the two files share.
struct Naming {
  std::string headerFile;            ///< "kernels.h".
  std::vector<std::string> includes; ///< The user's headers, each with its quotes or brackets.
  std::string publicNamespace;
  /// Holds the lookups by index. It is named after the interface, so that a stale header or
  /// another library's table gives a link error and not the wrong kernel.
  std::string privateNamespace;
};

/// Depends on names, types and launch bounds alone, so that a change to a kernel's body leaves it
/// as it is.
std::string writeHeader(const Interface &interface, const Naming &naming);

std::string writeSource(const Interface &interface, llvm::ArrayRef<Module> modules,
                        const Naming &naming);

} // namespace kernlink::bind
