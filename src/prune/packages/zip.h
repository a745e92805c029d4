// Wheels as zip files, written by minizip. libarchive cannot copy an entry without recompressing
// it, and writes sizes behind the data, which not every reader of wheels accepts.
#pragma once

#include "inspect/input/zip_member.h"
#include "prune/job.h"

#include <zip.h>

namespace kernlink::prune {

using input::ZipMember;

/// Refuses repeated names, and more contents than the limits of a package.
llvm::Expected<std::vector<ZipMember>> wheelMembers(ByteView wheel);

class ZipWriter {
public:
  static llvm::Expected<ZipWriter> open(const std::string &path);

  llvm::Error copy(const ZipMember &entry);
  /// Writes `entry` with other contents, and the same name, time, mode and method.
  llvm::Error replace(const ZipMember &entry, ByteView contents, Workers &workers);
  llvm::Error close();

private:
  static void abandon(void *file) { zipClose(file, nullptr); }
  llvm::Error begin(const ZipMember &entry, uint64_t size);
  llvm::Error write(ByteView stored);

  std::unique_ptr<void, decltype(&abandon)> file{nullptr, abandon};
};

} // namespace kernlink::prune
