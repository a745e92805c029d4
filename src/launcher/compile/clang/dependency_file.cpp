// Clang writes "TARGETS: SOURCE HEADER…", with a backslash before a space in a name and before each
// line break. Names stay escaped here, as they are only compared and copied.
#include "launcher/compile/clang/dependency_file.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/Twine.h>

namespace kernlink::launcher {
namespace {

using llvm::StringRef;

constexpr size_t kClangsLineWidth = 75;

/// Adds the prerequisites of the first rule, and returns its targets with their colon.
StringRef readRule(StringRef text, llvm::SetVector<StringRef> &prerequisites) {
  const size_t colon = std::min(text.find(": "), text.find(":\n"));
  if (colon == StringRef::npos)
    return {};
  StringRef rest = text.substr(colon + 1);
  while (!rest.empty() && rest.front() != '\n') {
    if (rest.consume_front(" ") || rest.consume_front("\\\n"))
      continue;
    size_t end = 0;
    while (end < rest.size() && rest[end] != ' ' && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    prerequisites.insert(rest.take_front(end));
    rest = rest.substr(end);
  }
  return text.take_front(colon + 1);
}

} // namespace

std::string mergeDependencyFiles(llvm::ArrayRef<std::string> files, bool addsPhonyRules) {
  llvm::SetVector<StringRef> prerequisites;
  std::string merged = readRule(files.front(), prerequisites).str();
  for (const std::string &file : files.drop_front())
    readRule(file, prerequisites);

  size_t column = merged.size() - (merged.rfind('\n') + 1);
  for (const StringRef name : prerequisites) {
    if (column + name.size() + strlen("  \\") > kClangsLineWidth) {
      merged += " \\\n ";
      column = 2;
    }
    merged += (" " + name).str();
    column += name.size() + 1;
  }
  merged += '\n';
  if (addsPhonyRules && !prerequisites.empty())
    for (const StringRef header : prerequisites.getArrayRef().drop_front())
      merged += (header + ":\n").str();
  return merged;
}

} // namespace kernlink::launcher
