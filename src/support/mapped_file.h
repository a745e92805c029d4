#pragma once

#include "support/page_trimmer.h"

#include <memory>
#include <optional>

namespace kernlink {

/// A file mapped for reading.
class MappedFile {
public:
  /// Installs a handler of SIGBUS. If a file then shrinks while it is mapped, the lost pages read
  /// as zeros and `verify` says so, where a plain mapping would kill the process.
  static void surviveShrinking();

  /// Maps the regular file that is open as `descriptor`, and takes the descriptor over.
  static llvm::Expected<std::unique_ptr<MappedFile>> map(int descriptor);
  static llvm::Expected<std::unique_ptr<MappedFile>> open(const std::string &path);

  MappedFile(const MappedFile &) = delete;
  MappedFile &operator=(const MappedFile &) = delete;
  ~MappedFile();

  ByteView bytes() const { return contents; }

  /// Call after reading, before trusting what was read.
  llvm::Error verify() const;

private:
  explicit MappedFile(int descriptor) : descriptor(descriptor) {}

  int descriptor;
  ByteView contents;
  std::optional<TrimmedPages> trimmed;
  int slot = -1;
};

} // namespace kernlink
