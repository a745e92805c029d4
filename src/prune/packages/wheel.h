#pragma once

#include "prune/elf/rewrite.h"

namespace kernlink::prune {

/// Prunes each binary of the wheel at `path`, which has `bytes` bytes. Other files are copied as
/// they are stored. A binary that fails stays as it is, and its outcome says so.
llvm::Expected<Rewritten> rewriteWheel(const std::string &path, uint64_t bytes,
                                       llvm::StringRef destination, const Job &job);

} // namespace kernlink::prune
