#pragma once

#include "launcher/compile/options.h"
#include "support/arguments.h"

#include <llvm/Support/Error.h>

#include <optional>

namespace kernlink::launcher {

/// Does the work of a Clang command that names GPU sources, and gives its exit status. What
/// cannot be verified is compiled as it is, with a warning, and its output is checked.
/// Gives none if the caller should now run the command itself, unchanged.
llvm::Expected<std::optional<int>> buildWithClang(const Words &command, const Options &options);

} // namespace kernlink::launcher
