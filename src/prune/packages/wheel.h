#pragma once

#include "prune/elf/rewrite.h"

namespace kernlink::prune {

/// Prunes each binary of a wheel. Other files are copied as they are stored. A binary that fails
/// stays as it is, and its outcome says so. Only compressing tells the new size, so a dry run
/// writes the wheel too, among the temporary files.
llvm::Expected<Rewritten> rewriteWheel(const std::string &path, ByteView bytes,
                                       llvm::StringRef destination, const Job &job);

} // namespace kernlink::prune
