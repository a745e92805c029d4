#pragma once

#include "launcher/manifest/manifest.h"

namespace kernlink::nvcc {

/// One source's manifests, in the form in which the plugin gives Clang's.
struct Sides {
  struct Device {
    std::string target;
    manifest::Manifest manifest;
  };

  /// An index into Listing::units.
  size_t unit = 0;
  /// How many kernels and variables nvcc has the host register.
  size_t registrations = 0;
  manifest::Manifest host = {};
  /// In the order of Unit::devices.
  std::vector<Device> devices = {};
};

} // namespace kernlink::nvcc
