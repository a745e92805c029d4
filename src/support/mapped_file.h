#pragma once

#include "support/byte_view.h"

#include <memory>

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
  int slot = -1;
};

/// Gives the pages of `bytes` back, if they belong to a MappedFile. They can still be read.
void releasePages(ByteView bytes);

/// For a loop over sections, of which an object can have thousands. The small ones are not worth a
/// system call each, and wait until their whole file is released.
inline void releasePagesIfLarge(ByteView bytes) {
  if (bytes.size() >= 65536)
    releasePages(bytes);
}

/// Releases the pages behind a reader that moves forward.
class Trail {
public:
  explicit Trail(ByteView bytes) : bytes(bytes) {}
  Trail(const Trail &) = delete;
  ~Trail() { releasePagesIfLarge(bytes.from(released)); }

  void reach(uint64_t offset) {
    constexpr uint64_t kStride = 4 << 20;
    if (offset - released < kStride)
      return;
    releasePages(ByteView(bytes.text().slice(released, offset)));
    released = offset;
  }

private:
  ByteView bytes;
  uint64_t released = 0;
};

} // namespace kernlink
