// What several rules say happens at run time. For HIP, tests/lit/runtime holds each text against
// AMD's runtime. For CUDA, they come from the documentation of its error codes.
#pragma once

#include "model/target.h"

namespace kernlink::rules {

inline const char *forVendor(model::Vendor vendor, const char *cuda, const char *hip) {
  return vendor == model::Vendor::Nvidia ? cuda : hip;
}

/// HIP's error depends on its release and on the call, and is the same for an image that is too
/// new.
inline const char *noImageError(model::Vendor vendor) {
  return forVendor(
      vendor, "\"no kernel image is available for execution on the device\" (209)",
      "hipErrorInvalidDeviceFunction (98), hipErrorNoBinaryForGpu (209), "
      "hipErrorInvalidKernelFile (218) or hipErrorSharedObjectInitFailed (303); before "
      "ROCm 6.2, it may be an abort or a crash");
}

/// The driver does not know the GPU.
inline const char *noDeviceError(model::Vendor vendor) {
  return forVendor(vendor, "\"no CUDA-capable device is detected\" (100)",
                   "hipErrorNoDevice (100), or before ROCm 6.2 an abort");
}

/// The image loads, but lacks the kernel.
inline const char *missingNameError(model::Vendor vendor) {
  return forVendor(vendor, "\"named symbol not found\" (500) or \"invalid device function\" (98)",
                   "an abort with \"Cannot find Symbol\"");
}

} // namespace kernlink::rules
