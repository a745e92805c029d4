// Compares the records of what a link has joined. The linker has by then chosen the members of
// each archive, and has put their records in its output.
#pragma once

#include "launcher/compile/options.h"
#include "support/arguments.h"

namespace kernlink::launcher {

/// Whether the command may write a program, a library or an archive.
bool mayLink(const Words &words);

/// Prints what differs, in `output` and between it and the shared libraries that `words` name.
/// Gives whether the link may stand.
bool checkLink(const std::string &output, const Words &words, const Options &options);

} // namespace kernlink::launcher
