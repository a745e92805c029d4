// The searches that take 64 bytes at a step, held against plain ones on seeded random text.
#include "device/ptx_lexer.h"
#include "support/byte_search.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace kernlink {
namespace {

std::string randomText(uint32_t seed, llvm::ArrayRef<llvm::StringRef> pieces) {
  std::mt19937 random(seed);
  std::string text;
  for (uint32_t left = random() % 120; left > 0; --left)
    text += pieces[random() % pieces.size()];
  return text;
}

TEST(ByteSearch, FindsTheWordsAndPairsThatAPlainSearchDoes) {
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    const std::string text = randomText(seed, {"c", "a", "l", "xxxx", {"\0", 1}});
    EXPECT_EQ(findWord(text, "call", seed % 70), llvm::StringRef(text).find("call", seed % 70))
        << seed;
    size_t pairs = 0;
    forEachBytePair(ByteView(text), 'l', 0, [&](uint64_t at) {
      ++pairs;
      EXPECT_EQ(text.substr(at, 2), std::string("l\0", 2)) << seed;
    });
    EXPECT_EQ(pairs, llvm::StringRef(text).count(llvm::StringRef("l\0", 2))) << seed;
  }
}

TEST(ByteSearch, APtxWordOfAnyLengthEndsAtTheFirstOtherCharacter) {
  for (size_t length = 1; length < 150; ++length)
    for (int next = 0; next < 256; ++next) {
      const std::string text = std::string(length, 'x') + static_cast<char>(next);
      const bool goesOn =
          llvm::isAlnum(text.back()) || llvm::StringRef("_$%").contains(text.back());
      ASSERT_EQ(device::PtxLexer(text).next().size(), length + goesOn) << next;
    }
}

TEST(ByteSearch, APtxBlockEndsWhereItsTokensSay) {
  for (uint32_t seed = 0; seed < 5000; ++seed) {
    const std::string plain(seed % 150, 'x');
    const std::string text = randomText(
        seed, {"{", "{ }", "}", "/", "//", "/*", "*/", "\"", "\n", "\n", "\r", plain, plain});
    device::PtxLexer byTokens(text);
    std::optional<llvm::StringRef> expected;
    for (int depth = 1; !expected && !byTokens.peek().empty();) {
      const llvm::StringRef token = byTokens.next();
      depth += (token == "{") - (token == "}");
      if (depth == 0)
        expected = llvm::StringRef(text).take_front(token.begin() - text.data());
    }
    device::PtxLexer atOnce(text);
    EXPECT_EQ(atOnce.block(), expected) << seed;
    EXPECT_EQ(atOnce.next(), byTokens.next()) << seed;
  }
}

} // namespace
} // namespace kernlink
