// Holds the host side of an output against that of its input. It shares only the reading of
// ELF with the code that moved things, and is told nothing of what moved or may move: it sees both
// files as the loader would, and works that out from them.
#pragma once

#include "prune/elf/host_file.h"
#include "prune/job.h"

namespace kernlink::prune {

llvm::Error compareObjects(ByteView input, ByteView output);

/// Linked files may differ only in their image sections, in where wrappers point, and in where the
/// loader's tables are. They then register the same, which takes longer to find out anew than all
/// the rest of a run. So `binary`, the input's, becomes the output's by following its wrappers.
/// `pinned` are the ranges of the input that must be at the same addresses.
llvm::Error compareLinked(ByteView input, ByteView output, llvm::ArrayRef<model::ByteRange> pinned,
                          model::Binary &binary, Workers &workers);

} // namespace kernlink::prune
