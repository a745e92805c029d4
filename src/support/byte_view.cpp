#include "support/byte_view.h"

#include "support/limits.h"

#include <atomic>

namespace kernlink {

llvm::Expected<llvm::StringRef> ByteView::string(uint64_t offset) const {
  const llvm::StringRef rest = bytes.substr(offset, kMaxNameBytes + 1);
  const size_t end = rest.find('\0');
  if (end != llvm::StringRef::npos)
    return rest.take_front(end);
  if (rest.size() > kMaxNameBytes)
    return fail("the name at offset {0:x} is longer than the limit of {1} bytes", offset,
                kMaxNameBytes);
  return fail("the name at offset {0:x} has no end", offset);
}

NameReader::NameReader(uint64_t sourceBytes) : bytesLeft(kSmallBytes + 16 * sourceBytes) {}

llvm::Expected<llvm::StringRef> NameReader::read(ByteView bytes, uint64_t offset) const {
  constexpr uint64_t kFreeBytes = 1024; // Ordinary names are read again and again.
  const llvm::StringRef start = bytes.text().substr(offset, kFreeBytes);
  if (const size_t end = start.find('\0'); end != llvm::StringRef::npos)
    return start.take_front(end);
  const std::atomic_ref left(bytesLeft);
  if (left <= 0)
    return fail("its long names add up to far more than its size");
  llvm::Expected<llvm::StringRef> name = bytes.string(offset);
  left -= name ? name->size() : std::min(bytes.from(offset).size(), kMaxNameBytes);
  return name;
}

llvm::Error ByteView::outOfBounds(uint64_t offset, uint64_t length) const {
  return fail("need {0} bytes at offset {1:x}, but data ends at {2:x}", length, offset, size());
}

} // namespace kernlink
