// How much of each file's GPU code some GPUs use.
#pragma once

#include "model/target.h"

#include <map>
#include <string>
#include <vector>

namespace kernlink::model {

/// Bytes of images, as they are stored.
struct Use {
  uint64_t used = 0;
  uint64_t spare = 0;   ///< What `prune` would drop.
  uint64_t staying = 0; ///< The rest: not known to be used, nor to be safe to drop.

  uint64_t total() const { return used + spare + staying; }
  void add(const Use &other) {
    used += other.used;
    spare += other.spare;
    staying += other.staying;
  }
};

struct FileUse {
  std::string path;
  Use use = {};
  uint64_t uncompressedBytes = 0; ///< Among those that are used.
  std::vector<Target> unsupported = {};
  /// An earlier file with the same kernels, targets and sizes of images.
  std::string duplicateOf = {};
};

struct Usage {
  std::vector<Target> gpus = {};
  std::vector<FileUse> files = {};
  std::map<std::string, Use> templates = {};
};

} // namespace kernlink::model
