// The host's probe, once compiled → the host's manifest.
#pragma once

#include "launcher/nvcc/host_probe.h"
#include "launcher/nvcc/places.h"

namespace kernlink::nvcc {

struct HostSide {
  /// An entity that nvcc registers has the device's name as its symbol, and any other the host's.
  /// A site has the line of the lambda's body as its origin.
  manifest::Manifest manifest;
  /// The variables that a target may lack without harm.
  std::set<std::string> dispensable;
  /// For each kernel's symbol, the name that the host compiler gives it.
  llvm::StringMap<std::string> ownSymbols;
  /// The manifest's layouts before any is made to look like the device's. Each class has its
  /// spelling, also if it is from a system header.
  std::vector<manifest::Layout> asDeclared;
  /// The references that the probe did not describe, and that ProbeExtras::named could.
  std::vector<std::string> undescribed;
};

llvm::Expected<HostSide> readHostSide(const std::string &object, const HostProbe &probe,
                                      const PreprocessedText &text, Places &places);

} // namespace kernlink::nvcc
