#include "bind/triton/signature.h"

#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::bind::triton {
namespace {

using llvm::StringRef;

/// Takes the text up to the first of `ends` that is outside all brackets and strings, or all of it.
StringRef takeUntil(StringRef &text, StringRef ends) {
  size_t at = 0;
  bool isInString = false;
  for (int depth = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (isInString && c == '\\')
      ++at;
    else if (c == '"')
      isInString = !isInString;
    else if (!isInString && depth == 0 && ends.contains(c))
      break;
    else if (!isInString)
      depth += StringRef("(<[{").contains(c) - StringRef(")>]}").contains(c);
  }
  const StringRef taken = text.take_front(at);
  text = text.substr(at);
  return taken;
}

llvm::Expected<Argument> parseArgument(StringRef text) {
  auto [name, rest] = text.trim().split(": ");
  if (!name.consume_front("%") || name.empty() || rest.empty())
    return fail("an argument of the kernel has no name or no type");
  Argument argument{name.str(), takeUntil(rest, " ").str()};
  rest = rest.ltrim();
  const StringRef attributes = rest.starts_with("{") ? takeUntil(rest, " ") : "";
  StringRef divisor = attributes.split("tt.divisibility = ").second;
  if (!divisor.empty() && (divisor.consumeInteger(10, argument.divisor) || argument.divisor == 0))
    return fail("argument {0} has a divisibility that is no positive number", name);
  argument.hasShortRange = attributes.contains("tt.pointer_range = 32");
  return argument;
}

} // namespace

llvm::Expected<std::vector<Argument>> parseSignature(StringRef ir) {
  StringRef rest = ir.split("tt.func public @").second.split('\n').first.split('(').second;
  std::vector<Argument> arguments;
  while (!rest.starts_with(")")) {
    const StringRef text = takeUntil(rest, ",)");
    if (rest.empty())
      return fail("it has no complete line that starts with 'tt.func public'");
    KL_TRY(arguments.emplace_back(), parseArgument(text));
    rest.consume_front(",");
  }
  return arguments;
}

} // namespace kernlink::bind::triton
