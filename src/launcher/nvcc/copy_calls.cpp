// cudafe++ puts brackets around every operand that is more than a name, so a cast at the start of
// an argument applies to all the rest:
//   cudaMemcpy((void *)device, static_cast< const void *>(&config), sizeof config, kind)
#include "launcher/nvcc/copy_calls.h"

#include "launcher/manifest/manifest.h"
#include "launcher/nvcc/token_reader.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

StringRef withoutCasts(StringRef expression) {
  for (;;) {
    TokenReader reader(expression);
    if (reader.peek().ends_with("_cast") && !reader.take().empty() && reader.takeIf("<"))
      reader.takeList(/*nestsAngles=*/true);
    if (!reader.takeIf("("))
      return expression;
    const std::vector<StringRef> inner = reader.takeList();
    if (inner.size() == 1 && reader.peek().empty())
      expression = inner.front();
    else if (!inner.empty() && inner.back().ends_with("*") && !reader.peek().empty())
      expression = spanOf(reader.peek(), expression);
    else
      return expression;
  }
}

/// As `void *to`, and not as `to`.
bool isParameter(StringRef text) {
  TokenReader reader(text);
  return isIdentifier(reader.take()) &&
         (isIdentifier(reader.take()) || reader.last() == "*" || reader.last() == "&");
}

bool followsResultType(StringRef before) {
  const StringRef word = before.rtrim(' ').substr(before.rtrim(' ').find_last_of(" \n;{}()") + 1);
  return isIdentifier(word) && !llvm::is_contained({"return", "else", "do"}, word);
}

} // namespace

std::vector<CopiedArgument> copiedArgumentsIn(StringRef hostText) {
  std::vector<CopiedArgument> found;
  for (size_t at = 0; (at = hostText.find("cu", at + 1)) != StringRef::npos;) {
    const StringRef name = hostText.substr(at).take_while(isWordCharacter);
    if (isWordCharacter(hostText[at - 1]) || !manifest::sharesPointees(name) ||
        followsResultType(hostText.take_front(at)))
      continue;
    TokenReader reader(hostText.substr(at + name.size()));
    const std::vector<StringRef> arguments =
        reader.takeIf("(") ? reader.takeList() : std::vector<StringRef>();
    if (arguments.size() < 2 || isParameter(arguments.front()) ||
        llvm::any_of(arguments,
                     [](StringRef kind) { return kind.ends_with("MemcpyDeviceToDevice"); }))
      continue;
    const bool allocates = !name.contains("Memcpy");
    const size_t source = allocates ? 0 : name.contains("2D") ? 2 : 1;
    for (const auto [index, argument] : llvm::enumerate(arguments)) {
      const StringRef expression = index == 0 || index == source ? withoutCasts(argument) : "";
      // Passed through a function, a null pointer would become a number.
      if (!expression.empty() && !llvm::isDigit(expression.front()) && expression != "__null")
        found.push_back({expression, allocates});
    }
  }
  return found;
}

} // namespace kernlink::nvcc
