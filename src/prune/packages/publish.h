// Gives outputs their names. A file or folder is only ever put in place whole, by a rename, so no
// other link to an old file sees a change.
#pragma once

#include "prune/packages/paths.h"
#include "prune/temporary_file.h"

#include <sys/stat.h>

namespace kernlink::prune {

/// A file that is read, and what it was when it was opened.
class Original {
public:
  static llvm::Expected<Original> open(const std::string &path);

  ByteView bytes() const { return file->bytes(); }
  /// Fails if it has been written to since.
  llvm::Error verify() const;

  /// Each gives `output` the original's rights, and all the names of `route`.
  llvm::Error replaceWith(TemporaryFile output, const Route &route) const;
  llvm::Error publish(TemporaryFile output, const Route &route) const;
  /// As it is, with its time too: Python compares that with its compiled files.
  llvm::Error publishCopy(const Route &route) const;

private:
  bool isAt(const std::string &path) const;
  llvm::Error exchange(const std::string &output, const std::string &path) const;

  std::unique_ptr<MappedFile> file;
  int descriptor = -1; ///< `file` closes it.
  struct stat status{};
};

/// The copies of folders. They grow under temporary names, and go unless they are published.
class FolderCopies {
public:
  /// Makes the folders and symbolic links, and leads the routes of files and links into them.
  static llvm::Expected<FolderCopies> prepare(Routes &routes);
  llvm::Error publish(const Routes &routes) const;

private:
  struct Copy {
    TemporaryName unfinished;
    /// Its destination exists, and may be a mount point. It then grows inside, and moves up.
    bool isInside;
  };

  std::string unfinishedPath(const std::string &destination) const;

  std::map<std::string, Copy, std::less<>> copies; ///< By destination.
};

} // namespace kernlink::prune
