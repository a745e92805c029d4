// The inputs of nvcc's device link stay in the linked file, and their addresses reach the driver.
// We infer that it links them only for a GPU that has no linked machine code.
#pragma once

#include "prune/elf/host_file.h"
#include "prune/job.h"

namespace kernlink::prune {

/// Empties those of `sets` that are leftovers, if they can go. What the driver does with a set of
/// no images is not known, so each is left with a copy of one small cubin. Call it once the linked
/// modules have been read.
llvm::Error dropLeftovers(const HostFile &file, const model::Binary &binary,
                          llvm::MutableArrayRef<StoredSet> sets, const Wishes &wishes,
                          Tally &tally);

} // namespace kernlink::prune
