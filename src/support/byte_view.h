// The only way that readers reach untrusted bytes.
#pragma once

#include "support/error.h"

#include <llvm/ADT/StringRef.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace kernlink {

static_assert(std::endian::native == std::endian::little, "records are copied, not byte-swapped");

class ByteView {
public:
  ByteView() = default;
  explicit ByteView(llvm::StringRef bytes) : bytes(bytes) {}

  llvm::StringRef text() const { return bytes; }
  const char *data() const { return bytes.data(); }
  uint64_t size() const { return bytes.size(); }
  bool empty() const { return bytes.empty(); }
  bool startsWith(llvm::StringRef magic) const { return bytes.starts_with(magic); }

  /// Both numbers may come from the file, so their sum could wrap.
  bool holds(uint64_t offset, uint64_t length) const {
    return offset <= size() && length <= size() - offset;
  }

  llvm::Expected<ByteView> slice(uint64_t offset, uint64_t length) const {
    if (!holds(offset, length))
      return outOfBounds(offset, length);
    return ByteView(bytes.substr(offset, length));
  }

  /// Everything from `offset` on; empty if that is past the end.
  ByteView from(uint64_t offset) const { return ByteView(bytes.substr(offset)); }

  /// Copies out an integer, or a struct of integers that mirrors the format.
  template <class Record> llvm::Expected<Record> read(uint64_t offset) const {
    static_assert(std::is_trivially_copyable_v<Record>);
    if (!holds(offset, sizeof(Record)))
      return outOfBounds(offset, sizeof(Record));
    Record record;
    std::memcpy(&record, bytes.data() + offset, sizeof(Record));
    return record;
  }

  /// As `read`, for a field whose absence is no error.
  template <class Record> Record readOr(uint64_t offset, Record fallback) const {
    if (holds(offset, sizeof(Record)))
      std::memcpy(&fallback, bytes.data() + offset, sizeof(Record));
    return fallback;
  }

  /// The NUL-terminated string at `offset`, of at most kMaxNameBytes.
  llvm::Expected<llvm::StringRef> string(uint64_t offset) const;

private:
  llvm::Error outOfBounds(uint64_t offset, uint64_t length) const;

  llvm::StringRef bytes;
};

/// Reads names, up to a total. A small file could otherwise point at one long name many times,
/// or at each of its tails, and so stand for gigabytes.
class NameReader {
public:
  /// `sourceBytes` is the size of what the names are in.
  explicit NameReader(uint64_t sourceBytes = 0);

  llvm::Expected<llvm::StringRef> read(ByteView bytes, uint64_t offset) const;

private:
  mutable int64_t bytesLeft; ///< Threads share it.
};

} // namespace kernlink
