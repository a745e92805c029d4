#pragma once

#include "device/image.h"
#include "support/limits.h"

#include <memory>

namespace kernlink::device {

/// Decompresses one entry, as far as it is asked to. Views stay valid while it lives.
/// Only one may be in use on a thread at a time: they share the thread's decoder.
class Unpacker {
public:
  /// An image past this size is large: readers avoid having all of it in memory.
  static constexpr uint64_t kResidentBytes = 32 * kMiB;

  /// Refuses a size past the limits before it allocates anything.
  static llvm::Expected<Unpacker> open(const Entry &entry);

  bool isCompressed() const { return buffer != nullptr; }
  uint64_t size() const { return total; }

  /// Tells how much will be asked for in the end, which spares LZ4 from starting over.
  void expect(uint64_t count) { expected = count; }
  /// At least the first `count` bytes, or all if there are fewer.
  llvm::Expected<ByteView> prefix(uint64_t count);
  llvm::Expected<ByteView> all() { return prefix(total); }
  /// The same, for a reader that looks at little of it. If memory is short, a large image then
  /// goes to a temporary file, if there is room for one, and takes memory only where it is looked
  /// at.
  llvm::Expected<ByteView> allForLookup();

  /// Hands over the memory that the views point into.
  std::shared_ptr<const char> release() { return std::move(buffer); }

private:
  llvm::Error inflateZstd(uint64_t count);
  llvm::Error inflateLz4(uint64_t count);
  llvm::Error inflateZlib();

  model::Compression compression = model::Compression::None;
  ByteView input;
  std::shared_ptr<char> buffer;
  uint64_t total = 0;
  uint64_t expected = 0;
  uint64_t produced = 0;
  uint64_t consumed = 0;
};

} // namespace kernlink::device
