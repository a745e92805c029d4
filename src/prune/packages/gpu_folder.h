// Leaves other GPUs' files out of a folder's copy, or removes them from the folder itself.
#pragma once

#include "prune/packages/gpu_file_cut.h"
#include "prune/packages/paths.h"

namespace kernlink::prune {

class GpuFolders {
public:
  GpuFolders(const Routes &routes, const Job &job);

  /// Whether the file is one for a single GPU, and so waits for `finish`.
  bool holds(const Route &route) const { return waiting.contains(&route); }

  /// Once the libraries have their outcomes in `run`. `keep` puts a file that stays in its place.
  llvm::Error finish(model::PruneRun &run, const Options &options,
                     llvm::function_ref<llvm::Error(const Route &)> keep) const;

private:
  struct Folder {
    GpuFileCut cut;
    std::map<std::string, const Route *> routes = {}; ///< By the cut's paths.
  };

  static bool mayGo(const Folder &folder, const std::string &path, const Route &route);

  std::vector<Folder> folders;
  std::set<const Route *> waiting;
};

} // namespace kernlink::prune
