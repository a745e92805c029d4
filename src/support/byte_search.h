// Searching hundreds of megabytes for given bytes, 64 at a step.
#pragma once

#include "support/byte_view.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace kernlink {

/// Sixty-four bytes, to be compared at once. Those past the end of the text count as zeros.
class ByteChunk {
public:
  static constexpr uint64_t kBytes = 64;
  using Lanes = uint8_t __attribute__((vector_size(16)));

  ByteChunk(llvm::StringRef text, uint64_t at) {
    const char *start = at + kBytes <= text.size() ? text.data() + at : padded(text.substr(at));
    for (Lanes &part : parts)
      std::memcpy(&part, std::exchange(start, start + sizeof part), sizeof part);
  }

  /// Bit N is set if byte N has this value.
  uint64_t where(uint8_t value) const {
    return whereEach([value](Lanes bytes) { return bytes == value; });
  }

  /// The same for a test that compares sixteen bytes at once.
  uint64_t whereEach(auto test) const {
    return bitsOf(test(parts[0])) | bitsOf(test(parts[1])) << 16 | bitsOf(test(parts[2])) << 32 |
           bitsOf(test(parts[3])) << 48;
  }

  bool any(auto test) const {
    return bitsOf(test(parts[0]) | test(parts[1]) | test(parts[2]) | test(parts[3])) != 0;
  }

  /// Where this has `value` and `other` has `otherValue`. Made for when that is rare.
  uint64_t whereBoth(uint8_t value, const ByteChunk &other, uint8_t otherValue) const {
    const auto hits = [&](size_t part) {
      return (parts[part] == value) & (other.parts[part] == otherValue);
    };
    if (bitsOf(hits(0) | hits(1) | hits(2) | hits(3)) == 0)
      return 0;
    return bitsOf(hits(0)) | bitsOf(hits(1)) << 16 | bitsOf(hits(2)) << 32 | bitsOf(hits(3)) << 48;
  }

  /// Whether one of the values stands at an even offset.
  template <size_t Count> bool holdsPair(const std::array<uint16_t, Count> &values) const {
    using Pairs = int16_t __attribute__((vector_size(16)));
    Pairs hits = {};
    for (const Lanes part : parts)
      for (const uint16_t value : values)
        hits |= std::bit_cast<Pairs>(part) == static_cast<int16_t>(value);
    return bitsOf(hits) != 0;
  }

private:
  /// Not inlined, so that the parts can stay in registers.
  [[gnu::noinline, gnu::cold]] static const char *padded(llvm::StringRef rest) {
    thread_local std::array<char, kBytes> copy;
    copy = {};
    llvm::copy(rest, copy.begin());
    return copy.data();
  }

  static uint64_t bitsOf(auto hits) {
#ifdef __SSE2__
    using Signed = char __attribute__((vector_size(16)));
    return __builtin_ia32_pmovmskb128(std::bit_cast<Signed>(hits));
#else
    const auto gather = [](uint64_t half) {
      return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
    };
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(hits);
    return gather(halves[0]) | gather(halves[1]) << 8;
#endif
  }

  std::array<Lanes, 4> parts;
};

/// Calls `visit` with each offset at which `first` is followed by `second`.
template <class Visit>
void forEachBytePair(ByteView bytes, uint8_t first, uint8_t second, Visit visit) {
  for (uint64_t at = 0; at + 1 < bytes.size(); at += ByteChunk::kBytes)
    for (uint64_t hits =
             ByteChunk(bytes.text(), at).whereBoth(first, ByteChunk(bytes.text(), at + 1), second);
         hits != 0; hits &= hits - 1)
      if (const uint64_t byte = at + std::countr_zero(hits); byte + 1 < bytes.size())
        visit(byte);
}

/// As StringRef::find, but several times as fast on a long text. `word` must not be empty.
inline size_t findWord(llvm::StringRef text, llvm::StringRef word, uint64_t from = 0) {
  for (uint64_t at = from; at + word.size() <= text.size(); at += ByteChunk::kBytes)
    for (uint64_t hits = ByteChunk(text, at).whereBoth(
             word.front(), ByteChunk(text, at + word.size() - 1), word.back());
         hits != 0; hits &= hits - 1)
      if (const uint64_t start = at + std::countr_zero(hits); text.substr(start).starts_with(word))
        return start;
  return llvm::StringRef::npos;
}

inline bool holdsWord(llvm::StringRef text, llvm::StringRef word) {
  return findWord(text, word) != llvm::StringRef::npos;
}

} // namespace kernlink
