#pragma once

#include "model/gpu_files.h"

namespace kernlink::rules {

/// Whether a library on that GPU would load the file. It would load those that all GPUs share.
bool isLoadedOn(const model::GpuFile &file, const model::Target &gpu);

/// Whether the set has both code and an index for the GPU.
bool serves(const model::GpuFiles &set, const model::Target &gpu);

} // namespace kernlink::rules
