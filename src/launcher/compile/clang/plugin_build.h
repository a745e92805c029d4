#pragma once

#include "support/arguments.h"

#include <llvm/Support/Error.h>

namespace kernlink::launcher {

/// `command` is a Clang, or a wrapper of one, and any flags for compiling the plugin. Has that
/// Clang compile the installed sources against its own headers, tries the result, and installs it.
llvm::Error buildPlugin(const Words &command);

} // namespace kernlink::launcher
