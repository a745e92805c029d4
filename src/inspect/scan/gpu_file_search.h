// Where a library's files for single GPUs are, and which GPU each is for. `check` and `prune` share
// it.
#pragma once

#include "inspect/input/file_system.h"
#include "inspect/link/known_libraries.h"

namespace kernlink::scan {

using FileSystems = llvm::ArrayRef<const input::FileSystem *>;

/// One folder of such files.
struct GpuFolder {
  std::string path; ///< In its file systems.
  model::GpuFiles set;
};

class GpuFileSearch {
public:
  /// Nothing unless the file at `path` is a library that keeps such files.
  static std::optional<GpuFileSearch> of(const input::FileSystem &files, const std::string &path,
                                         ByteView library);

  /// The folder that the library would use, in file systems that are installed over each other.
  GpuFolder find(FileSystems layers) const;
  /// The same if no variable of the environment were set.
  GpuFolder findBeside(FileSystems layers) const;

  const rules::GpuFileHabit *habit;
  /// Whether the library's strings show that it loads the files, or show that it does not.
  std::optional<bool> loadsThem = {};

private:
  explicit GpuFileSearch(const rules::GpuFileHabit *habit) : habit(habit) {}

  std::vector<std::string> homes;   ///< The library's folder, before and after links.
  std::vector<std::string> folders; ///< From those. The usual one is last.
  std::string overridingFolder;
};

/// Those in `folder`, and in its folders that are named for a GPU. None if it is no such folder.
std::vector<model::GpuFile> gpuFilesIn(FileSystems layers, const std::string &folder,
                                       bool isTensile);

/// The GPU in a name such as Kernels.so-000-gfx90a-xnack+.hsaco, unless it has none or several.
std::optional<model::Target> gpuInFileName(llvm::StringRef name);

} // namespace kernlink::scan
