#include "device/ptx_lexer.h"

#include "support/byte_search.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <bit>

namespace kernlink::device {
namespace {

constexpr std::array<bool, 256> kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%"))
    table[c] = true;
  return table;
}();

bool isWordCharacter(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

/// Mangled names are long, and each parameter's name repeats its kernel's.
size_t endOfWord(llvm::StringRef text, size_t at) {
  using Lanes = ByteChunk::Lanes;
  const auto isInWord = [](Lanes c) {
    return (Lanes((c | 0x20) - 'a') < 26) | (Lanes(c - '0') < 10) | (Lanes(c - '$') < 2) |
           (c == '_');
  };
  constexpr size_t kShortWord = 8;
  for (const size_t end = std::min(at + kShortWord, text.size()); at < end; ++at)
    if (!isWordCharacter(text[at]))
      return at;
  for (;; at += ByteChunk::kBytes)
    if (const uint64_t others = ~ByteChunk(text, at).whereEach(isInWord))
      return at + std::countr_zero(others);
}

/// What one chunk of a body does to the depth of its braces.
struct Braces {
  uint64_t opening;
  uint64_t closing;
  uint64_t stops; ///< Where a string or a block comment starts.
  bool endsInComment;
};

/// Bodies are most of the text, so they are not read a character at a time.
Braces bracesAt(llvm::StringRef text, size_t at, bool startsInComment) {
  const ByteChunk chunk(text, at);
  Braces braces{chunk.where('{'), chunk.where('}'), chunk.where('"'), false};
  const uint64_t slashes = chunk.where('/');
  if (slashes == 0 && !startsInComment)
    return braces;
  const ByteChunk next(text, at + 1);
  const uint64_t inLine = ~(chunk.where('\n') | chunk.where('\r'));
  const uint64_t starts = ((slashes & next.where('/')) | uint64_t{startsInComment}) & inLine;
  // Adding a comment's first bit sends a carry to the end of its line.
  const uint64_t code = ~((((inLine + starts) ^ inLine) | starts) & inLine);
  return {braces.opening & code, braces.closing & code,
          (braces.stops | (slashes & next.where('*'))) & code, code >> 63 == 0};
}

/// The end of the chunks that hold no brace, and nothing that could start a string or block
/// comment.
size_t endOfPlainChunks(llvm::StringRef text, size_t at) {
  const auto matters = [](ByteChunk::Lanes c) {
    return (c == '{') | (c == '}') | (c == '"') | (c == '*');
  };
  while (at < text.size() && !ByteChunk(text, at).any(matters))
    at += ByteChunk::kBytes;
  return at;
}

/// The start of the last line among those chunks, or `from` if none starts there.
size_t lastLineIn(llvm::StringRef text, size_t from, size_t end) {
  for (; end > from; end -= ByteChunk::kBytes)
    if (const uint64_t breaks = ByteChunk(text, end - ByteChunk::kBytes).where('\n'))
      return end - std::countl_zero(breaks);
  return from;
}

} // namespace

bool PtxLexer::skipComment() {
  const llvm::StringRef rest = text.substr(position);
  if (rest.starts_with("//")) {
    while (position < text.size() && text[position] != '\n' && text[position] != '\r')
      ++position;
  } else if (rest.starts_with("/*")) {
    const size_t end = text.find("*/", position + 2);
    position = end == llvm::StringRef::npos ? text.size() : end + 2;
  } else {
    return false;
  }
  return true;
}

void PtxLexer::skipString() {
  // PTX strings have no escapes: a file name may end in a backslash.
  const size_t end = text.find_first_of("\"\n", position + 1);
  position = end == llvm::StringRef::npos ? text.size() : end + 1;
}

llvm::StringRef PtxLexer::next() {
  do {
    while (position < text.size() && llvm::isSpace(text[position]))
      ++position;
  } while (skipComment());
  if (position == text.size())
    return {};
  const size_t start = position;
  const char first = text[position];
  if (first == '"') {
    skipString();
  } else {
    ++position;
    if (first == '.' || isWordCharacter(first))
      position = endOfWord(text, position);
  }
  return text.slice(start, position);
}

bool PtxLexer::consume(llvm::StringRef token) {
  const size_t start = position;
  if (next() == token)
    return true;
  position = start;
  return false;
}

std::optional<uint64_t> PtxLexer::number() {
  uint64_t value = 0;
  if (next().rtrim('U').getAsInteger(0, value))
    return std::nullopt;
  return value;
}

std::optional<llvm::StringRef> PtxLexer::block() {
  const size_t start = position;
  bool isInComment = false;
  for (uint64_t depth = 1, at = start, plainEnd = 0; at < text.size();) {
    const auto [opening, closing, stops, endsInComment] = bracesAt(text, at, isInComment);
    const uint64_t beforeStop = (stops - 1) & ~stops;
    for (uint64_t rest = (opening | closing) & beforeStop; rest != 0; rest &= rest - 1) {
      const int offset = std::countr_zero(rest);
      depth += 2 * (opening >> offset & 1) - 1;
      if (depth == 0) {
        position = at + offset + 1;
        return text.slice(start, position - 1);
      }
    }
    isInComment = endsInComment && stops == 0;
    if (stops == 0) {
      at += ByteChunk::kBytes;
      // Whole lines can be passed over, as a comment in them ends with them.
      if ((opening | closing) == 0 && at > plainEnd) {
        plainEnd = endOfPlainChunks(text, at);
        if (const size_t line = lastLineIn(text, at, plainEnd); line != at) {
          at = line;
          isInComment = false;
        }
      }
      continue;
    }
    position = at + std::countr_zero(stops);
    if (!skipComment())
      skipString();
    at = position;
  }
  position = text.size();
  return std::nullopt;
}

} // namespace kernlink::device
