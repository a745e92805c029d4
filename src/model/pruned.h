// What `prune` did to a file, or would do.
#pragma once

#include "model/report.h"

#include <map>
#include <set>

namespace kernlink::model {

/// Why bytes stay that no named GPU is known to use.
enum class Stay : uint8_t {
  LoadedByHand,
  Referenced,    ///< Something other than its wrapper points at the image set.
  OtherSection,  ///< It is registered, but lies among other data.
  UnknownFormat, ///< Its image set has an entry of a kind that we do not know.
  OtherVendor,
  Leftovers, ///< Of the device link, where a named GPU has no linked machine code.
  StandIn,   ///< Without it, a module or a registered name would have no image at all.
  Padding,   ///< Freed, but not cut from the file.
  Windows,
};

/// Images of some targets, by the bytes that they take in the input.
struct Share {
  uint64_t bytes = 0;
  std::set<Target> targets = {};

  void add(const Share &other) {
    bytes += other.bytes;
    targets.insert(other.targets.begin(), other.targets.end());
  }
};

struct Tally {
  Share kept = {};
  Share dropped = {};
  uint64_t droppedLeftoverBytes = 0;
  uint64_t compiledImages = 0;
  uint64_t recompressedImages = 0;
  std::map<Stay, uint64_t> stayingBytes = {};

  void add(const Tally &other) {
    kept.add(other.kept);
    dropped.add(other.dropped);
    droppedLeftoverBytes += other.droppedLeftoverBytes;
    compiledImages += other.compiledImages;
    recompressedImages += other.recompressedImages;
    for (const auto &[reason, bytes] : other.stayingBytes)
      stayingBytes[reason] += bytes;
  }
};

inline std::vector<Target> gpusWith(Answer answer, const std::vector<GpuSupport> &rows) {
  std::vector<Target> gpus;
  for (const GpuSupport &row : rows)
    if (row.answer == answer)
      gpus.push_back(row.gpu);
  return gpus;
}

struct Pruning {
  enum Status : uint8_t { NoGpuCode, NothingRegistered, Unchanged, Pruned, DoesNotRun, Failed };

  std::string path = {};
  Status status = NoGpuCode;
  uint64_t bytesBefore = 0;
  uint64_t bytesAfter = 0;
  Tally tally = {};
  std::vector<GpuSupport> gpus = {};
  std::string error = {};
  std::vector<Pruning> members = {}; ///< Of a wheel: those with GPU code.

  static Pruning failed(std::string path, uint64_t bytes, std::string error) {
    return {std::move(path), Failed, bytes, bytes, {}, {}, std::move(error)};
  }
};

/// A symbolic link in a folder, behind which nothing was pruned.
struct OutwardLink {
  std::string path;
  std::string target;
};

struct PruneRun {
  std::vector<Pruning> files = {};            ///< Those with GPU code, and those that failed.
  std::vector<OutwardLink> outwardLinks = {}; ///< To folders, and to files with GPU code.
  /// Of all files of the input, with or without GPU code. Hard links count once.
  uint64_t bytesBefore = 0;
  uint64_t bytesAfter = 0;
};

} // namespace kernlink::model
