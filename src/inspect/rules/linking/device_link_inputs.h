// What the inputs that a device link left behind tell about the link.
#pragma once

#include "inspect/link/linked_file.h"

namespace kernlink::rules {

/// If the link was for GPUs that one of its inputs has no code for, says so in the finding.
bool blameLinkTargets(const LinkedModule &linked, model::Finding &finding);

/// Whether every input of the module's device link has code for the GPU.
bool wasCompiledFor(const LinkedModule &linked, const model::Target &gpu);

inline constexpr const char *kLinkTargetsFix =
    "pass the device link the same -arch or -gencode options as the compiles";

} // namespace kernlink::rules
