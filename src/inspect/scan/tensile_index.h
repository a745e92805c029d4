#pragma once

#include "model/gpu_files.h"
#include "support/byte_view.h"

namespace kernlink::scan {

/// Files that an index of the set counts on, and that are not among the set's: at most one for each
/// GPU. `gpu` is the index's own, if it has one.
std::vector<model::GpuFile> absentFilesOf(ByteView index, const std::optional<model::Target> &gpu,
                                          const model::GpuFiles &set);

} // namespace kernlink::scan
