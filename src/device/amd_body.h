#pragma once

#include "model/image.h"
#include "support/byte_view.h"

namespace kernlink::device {

struct AmdCode {
  ByteView instructions;
  ByteView descriptor;
  bool callsHost = false; ///< It has the hidden argument through which printf and assert speak.
};

/// Sets the kernel's body, and in a small image its digest.
void classifyAmdKernel(model::Kernel &kernel, const AmdCode &code, const model::Target &target);

} // namespace kernlink::device
