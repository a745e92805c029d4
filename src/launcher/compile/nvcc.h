#pragma once

#include "launcher/compile/options.h"
#include "support/arguments.h"

#include <llvm/Support/Error.h>

#include <optional>

namespace kernlink::launcher {

/// Looks past any wrapper such as sccache.
bool isNvcc(const Words &command);

/// `command` with what its --options-file and @FILE arguments hold.
Words expandOptionsFiles(const Words &command);

/// nvcc's own flags: with those from the environment and from files, and without those for the
/// programs that it runs.
Words ownFlagsOf(Words command);

/// Does what an nvcc command would, compares the two sides, and gives the exit status.
/// Gives none if there is nothing to check, and the caller should run the command unchanged.
llvm::Expected<std::optional<int>> buildWithNvcc(const Words &command, const Options &options);

} // namespace kernlink::launcher
