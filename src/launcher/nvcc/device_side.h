// A device's probe, once compiled → that device's manifest.
#pragma once

#include "launcher/nvcc/places.h"

namespace kernlink::nvcc {

struct DeviceSide {
  /// Its entities have no sites and no identity yet.
  manifest::Manifest manifest;
  /// By symbol, the bytes of each value in the PTX, against which the probe's layouts are held.
  llvm::StringMap<std::vector<uint64_t>> realSizes;
};

/// The kernels and variables that the PTX leaves to another file.
std::vector<std::string> externalSymbolsIn(llvm::StringRef code);

/// `code` is what cicc wrote. If that is not PTX, there are no real sizes.
llvm::Expected<DeviceSide> readDeviceSide(const std::string &object, llvm::StringRef code,
                                          Places &places);

} // namespace kernlink::nvcc
