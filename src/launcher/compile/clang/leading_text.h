#pragma once

#include <llvm/ADT/StringRef.h>

namespace kernlink::launcher {

/// The start of a source file that can be precompiled: whole lines of comments and directives, up
/// to the last #include or the #endif around it. Empty if the file starts with code.
llvm::StringRef leadingText(llvm::StringRef source);

} // namespace kernlink::launcher
