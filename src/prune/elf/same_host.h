// Holds the host side of an output against that of its input. This shares nothing with the code
// that moved things: it sees both files as the loader would, through `host::Program`.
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
