#include "launcher/compile/clang/leading_text.h"
#include "reduce/tokens.h"
#include "support/cpp_lexer.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink {
namespace {

TEST(CppLines, JoinsContinuedLinesAndDropsComments) {
  CppLines lines("\xef\xbb\xbf#inc\\\r\nlude <a> // b \\\n c\nx::y/*\n*/u8R\"z(\")z\" 1'0e+3");
  EXPECT_EQ(llvm::join(lines.next(), " "), "# include < a >");
  EXPECT_EQ(lines.offset(), 29U);
  EXPECT_EQ(llvm::join(lines.next(), " "), "x :: y u8R\"z(\")z\" 1'0e+3");
  EXPECT_TRUE(lines.atEnd());
}

TEST(CppLines, LeadingTextEndsAfterTheLastWholeInclude) {
  const std::string leading = "/* a\n */\n#ifdef A\r\n#include \\\n <a>\r\n#endif\n";
  for (const char *rest : {"#define B\nint x;\n#include <b>\n", "#include <b>",
                           "#pragma once\n#include <b>\n", "\\\nint x;"})
    EXPECT_EQ(launcher::leadingText(leading + rest), leading) << rest;
}

TEST(CppLines, ReduceKeepsTogetherWhatALineBreakWouldChange) {
  EXPECT_EQ(llvm::join(reduce::tokensOf("k<<<.5, L\"a b\"_s>>>(p->*m, x...);"), " "),
            "k <<< .5 , L\"a b\"_s >>> ( p ->* m , x ... ) ;");
}

} // namespace
} // namespace kernlink
