// The symbols that a kernel's stub leaves alone.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kernlink::bind {

/// Whether the C library, its start-up code or the GPU runtime defines `name`. A stub called `exp`
/// or `write` would take their place in the whole program.
bool isSystemSymbol(llvm::StringRef name);

} // namespace kernlink::bind
