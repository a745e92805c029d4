#include "launcher/compile/clang/leading_text.h"

#include "support/cpp_lexer.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::launcher {

llvm::StringRef leadingText(llvm::StringRef source) {
  size_t length = 0;
  int depth = 0;
  bool hasNewInclude = false;
  for (CppLines lines(source); !lines.atEnd();) {
    const std::vector<llvm::StringRef> line = lines.next();
    if (line.empty())
      continue;
    if (line.size() < 2 || line[0] != "#" || source[lines.offset() - 1] != '\n')
      break;
    const llvm::StringRef directive = line[1];
    if (directive.starts_with("if"))
      ++depth;
    else if (directive == "endif")
      --depth;
    else if (directive.starts_with("include"))
      hasNewInclude = true;
    else if (!directive.starts_with("el") &&
             !llvm::is_contained({"define", "undef", "error"}, directive))
      break; // A pragma, for one, may start something that has to end in the same file.
    if (depth == 0 && std::exchange(hasNewInclude, false))
      length = lines.offset();
  }
  return source.take_front(length);
}

} // namespace kernlink::launcher
