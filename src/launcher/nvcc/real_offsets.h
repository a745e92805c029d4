// nvcc's front end lays classes out as the host compiler does, and its C text says so. Its code
// generator does not always follow. Given
//   struct Accessor { [[no_unique_address]] Empty space; };
//   struct Handle { Accessor accessor; char *data; };
// `offsetof(Handle, data)` is 8 on both sides, but device code finds `data` at 0. So for the kinds
// of class with which that is known to happen, cicc compiles the source once more, with a kernel
// that computes the address of each member. The PTX has the results as constants.
#pragma once

#include "launcher/manifest/manifest.h"
#include "launcher/nvcc/preprocessed_text.h"
#include "support/arguments.h"

#include <set>

namespace kernlink::nvcc {

/// A class is known by the index of its layout on the host.
class RealOffsets {
public:
  /// `layouts` are HostSide::asDeclared.
  RealOffsets(std::vector<manifest::Layout> layouts, const PreprocessedText &hostText);

  /// Asks for the classes in it that are of those kinds or hold one, or else for all.
  void request(uint64_t index, bool wantsAll);
  bool isRequested(uint64_t index) const {
    return visited.contains({index, false}) || visited.contains({index, true});
  }

  /// What to add to the device's preprocessed text. Empty if nothing is left to measure.
  std::string probeText() const;
  void readResults(llvm::StringRef ptx);
  /// After cicc failed: gives up on the classes that its errors are about, or on all.
  void dropFailed(llvm::StringRef errors);
  /// A class of those kinds that was asked for, and could not be measured. Empty if there is none.
  const std::string &unmeasured() const { return missed; }

  /// Adds the class to each side's layouts as that side's code sees it, and gives the two indices.
  std::pair<uint64_t, uint64_t> addToBoth(uint64_t index, std::vector<manifest::Layout> &host,
                                          std::vector<manifest::Layout> &device) const;

private:
  struct Measurement {
    uint64_t bits = 0;
    /// By member. None for one that has no address.
    std::vector<std::optional<uint64_t>> bitOffsets = {};
  };

  std::string kernelFor(uint64_t index) const;
  void giveUp(uint64_t index);
  uint64_t bitsOf(uint64_t index) const;
  std::string noteOn(uint64_t index) const;

  std::vector<manifest::Layout> layouts;
  /// By layout: which of those kinds it is of, or null.
  std::vector<const char *> suspicion;
  std::vector<bool> holdsSuspect;
  std::set<std::pair<uint64_t, bool>> visited;
  std::set<uint64_t> pending;
  std::map<uint64_t, Measurement> measured;
  std::string missed;
};

/// From the words of a device's front end: one that compiles `source`, and writes only to files
/// whose names start with that.
Words offsetProbeCommand(Words frontEnd, llvm::StringRef input, const std::string &source);

} // namespace kernlink::nvcc
