// Which of a library's files for single GPUs go. Folders and wheels share this.
#pragma once

#include "inspect/input/file_system.h"
#include "prune/job.h"

#include <map>

namespace kernlink::prune {

/// One folder of such files. Paths are real ones but for their last part, which may be a link.
struct GpuFileCut {
  std::string shown;
  std::vector<std::string> libraries = {};        ///< As shown.
  std::map<std::string, model::Target> kept = {}; ///< With the GPU that each is for.
  std::map<std::string, model::Target> dropped = {};
  std::vector<model::GpuSupport> unserved = {};

  bool holds(const std::string &path) const {
    return kept.contains(path) || dropped.contains(path);
  }
  /// Files go only if the set, and each of its libraries, runs on the named GPUs.
  bool isSafe(llvm::ArrayRef<Outcome> outcomes) const;
  /// Its line of the report, with none of the files counted yet.
  Outcome outcome() const;
  /// Counts one of them.
  void count(const std::string &path, uint64_t bytes, bool isDropped, Outcome &outcome) const;
};

/// By the real path of the folder.
using GpuFileCuts = std::map<std::string, GpuFileCut>;

/// Adds the cut for the file at `path`, if it is a library with such files. `show` gives the name
/// by which the user knows a path.
void planGpuFileCut(const input::FileSystem &files, const std::string &path, const Job &job,
                    llvm::function_ref<std::string(llvm::StringRef)> show, GpuFileCuts &cuts);

} // namespace kernlink::prune
