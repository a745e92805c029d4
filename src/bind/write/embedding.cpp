// The image goes straight to the assembler as 64-bit words. A compiler needs several times as long
// for a string literal or an array, and `.incbin` would tie the output to a third file's path.

#include "bind/write/embedding.h"

#include "support/error.h"

#include <array>
#include <charconv>
#include <cstring>

namespace kernlink::bind {
namespace {

constexpr size_t kWordBytes = sizeof(uint64_t);
constexpr size_t kLineBytes = 512 * kWordBytes;

void appendWords(std::string &text, llvm::StringRef line) {
  for (size_t at = 0; at < line.size(); at += kWordBytes) {
    uint64_t word = 0;
    std::memcpy(&word, line.data() + at, std::min(kWordBytes, line.size() - at));
    std::array<char, 2 * kWordBytes> digits;
    text += at == 0 ? ".quad " : ",";
    text += word < 10 ? "" : "0x";
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), word, 16).ptr);
  }
}

} // namespace

void embed(std::string &text, llvm::StringRef bytes, const Placement &placement) {
  text.reserve(text.size() + bytes.size() * 5 / 2);
  // Each statement names its section, so nothing depends on what a compiler puts between them.
  const std::string opening = R"(__asm__(".pushsection )" + placement.section.str() + R"(,\"a\"\n)";
  const std::string closing = "\\n.popsection\");\n";
  text += opening +
          format(R"(.balign {0}\n.globl {1}\n.hidden {1}\n{1}:)", placement.alignment,
                 placement.symbol) +
          closing;
  while (!bytes.empty()) {
    size_t length = std::min(bytes.find_first_not_of('\0'), bytes.size()) / kLineBytes * kLineBytes;
    text += opening;
    if (length > 0) {
      text += format(".zero {0}", length);
    } else {
      length = kLineBytes;
      appendWords(text, bytes.take_front(length));
    }
    text += closing;
    bytes = bytes.substr(length);
  }
}

} // namespace kernlink::bind
