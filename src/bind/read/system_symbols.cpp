#include "bind/read/system_symbols.h"

#include "bind/c_library_symbols.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::bind {

bool isSystemSymbol(llvm::StringRef name) {
  return llvm::is_contained({"main", "atexit", "_start", "_init", "_fini"}, name) ||
         name.starts_with("__") || name.starts_with("cudaLaunchKernel") ||
         name.starts_with("hipLaunchKernel") || kCLibrarySymbols.contains((" " + name + " ").str());
}

} // namespace kernlink::bind
