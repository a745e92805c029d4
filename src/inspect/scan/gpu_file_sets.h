#pragma once

#include "inspect/input/input.h"
#include "inspect/scan/gpu_file_search.h"

#include <map>
#include <set>

namespace kernlink::scan {

/// Makes one set of a library's files for single GPUs, so that the library answers for them.
class GpuFileSets {
public:
  /// Whether a package's file of this name must be unpacked, whatever it holds.
  static bool wants(llvm::StringRef path);

  /// Takes note of each file that was read.
  void add(const model::File &file, const input::Path &path, ByteView bytes);

  /// Gives each library its set, and takes out the files of the set, but for those that could not
  /// be read. A set whose library is not among the files takes its place.
  void applyTo(std::vector<model::File> &files);

private:
  struct Library {
    model::FilePath name;
    input::Path path;
    GpuFileSearch search;
    bool hasGpuCode;
  };
  struct CodeFile {
    model::FilePath name;
    input::Path path;
    std::vector<model::Target> targets = {}; ///< None unless it was read whole.
  };

  void claim(GpuFolder &folder, FileSystems layers);
  void addOrphans(std::vector<model::File> &files);

  std::vector<Library> libraries;
  /// By their real paths.
  std::map<std::pair<const input::FileSystem *, std::string>, CodeFile> codeFiles;
  /// Packages that hold such files, and may be meant to be installed over a library's.
  std::vector<const input::FileSystem *> packages;
  std::set<std::string> claimed; ///< As shown.
};

} // namespace kernlink::scan
