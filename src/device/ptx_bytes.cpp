// The bytes that ptxas refuses, as found by giving release 13.0 each in each place:
//   anywhere:            those past ASCII, and so a byte order mark too
//   between the tokens:  control characters, but for tab, line feed, form feed, return and Ctrl-Z
// A carriage return is only a space to it, so a `//` comment goes on past one, and swallows code.
#include "device/formats.h"
#include "support/byte_search.h"

namespace kernlink::device {
namespace {

bool hasOnlyPlainBytes(llvm::StringRef text) {
  const auto isOdd = [](ByteChunk::Lanes c) {
    return (c > '~') | ((c < ' ') & (c != '\n') & (c != '\t') & (c != 0));
  };
  for (size_t at = 0; at < text.size(); at += ByteChunk::kBytes)
    if (ByteChunk(text, at).any(isOdd))
      return false;
  return true;
}

bool swallowsCode(llvm::StringRef comment) {
  const llvm::StringRef rest = comment.split('\r').second.ltrim();
  return rest.starts_with(".") || rest.find_first_of(";{}") != llvm::StringRef::npos;
}

} // namespace

std::string refusedPtxBytes(llvm::StringRef text) {
  if (hasOnlyPlainBytes(text))
    return "";
  const auto atLine = [&](size_t at, const char *what) {
    return format("line {0} has {1}", text.take_front(at).count('\n') + 1, what);
  };
  if (text.starts_with("\xef\xbb\xbf"))
    return "it starts with a byte order mark";
  if (const size_t at = text.find_if([](uint8_t c) { return c >= 0x80; }); at < text.size())
    return atLine(at, "a character that is not ASCII");
  for (size_t at = 0; at < text.size(); ++at) {
    const llvm::StringRef rest = text.substr(at);
    if (rest.starts_with("//")) {
      const llvm::StringRef comment = rest.split('\n').first;
      if (swallowsCode(comment))
        return atLine(at, "a comment that ends in a carriage return without a line feed");
      at += comment.size();
    } else if (rest.starts_with("/*")) {
      at += std::min(rest.find("*/", 2), rest.size()) + 1;
    } else if (rest[0] == '"') {
      at += std::min(rest.find_first_of("\"\n", 1), rest.size());
    } else if ((rest[0] < ' ' || rest[0] > '~') &&
               !llvm::StringRef("\t\n\f\r\x1a").contains(rest[0])) {
      return atLine(at, "a control character");
    }
  }
  return "";
}

} // namespace kernlink::device
