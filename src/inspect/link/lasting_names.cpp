#include "inspect/link/lasting_names.h"

#include "inspect/link/known_libraries.h"
#include "support/demangle.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {
namespace {

using llvm::StringRef;

/// The length of "1.2" or "v1.2.3" at the start of `text`, or 0.
size_t versionLength(StringRef text) {
  const size_t prefix = text.starts_with("v");
  const StringRef version = text.substr(prefix)
                                .take_while([](char c) { return llvm::isDigit(c) || c == '.'; })
                                .rtrim('.');
  return version.contains('.') && version[0] != '.' ? prefix + version.size() : 0;
}

/// The length of what changes with each release at the start of `text`, or 0.
size_t passingLength(StringRef text, StringRef before) {
  if (text[0] == '.' && before.ends_with(".so"))
    return text.take_while([](char c) { return llvm::isDigit(c) || c == '.'; }).rtrim('.').size();
  if (text[0] != '-' && text[0] != '_')
    return 0;
  const StringRef rest = text.drop_front();
  const size_t hexDigits = rest.take_while(llvm::isHexDigit).size();
  // auditwheel's hash, and the version of Python.
  if (text[0] == '-' && hexDigits == 8 && rest.substr(hexDigits).starts_with("."))
    return 1 + hexDigits;
  if (before.ends_with(".cpython") && !rest.empty() && llvm::isDigit(rest[0]))
    return 1 + rest.take_while(llvm::isDigit).size();
  return versionLength(rest) == 0 ? 0 : 1 + versionLength(rest);
}

} // namespace

std::string lastingName(StringRef mangled) {
  const std::string stable = stableName(mangled);
  std::string result;
  for (StringRef rest = stable; !rest.empty();) {
    const StringRef digits = rest.take_while(llvm::isDigit);
    const StringRef after = rest.drop_front(digits.size());
    size_t length = 0;
    if (!digits.getAsInteger(10, length) && length <= after.size() &&
        isVersionNamespace(after.take_front(length))) {
      result += "2_V";
      rest = after.drop_front(length);
    } else {
      result += rest.take_front(std::max<size_t>(digits.size(), 1));
      rest = rest.drop_front(std::max<size_t>(digits.size(), 1));
    }
  }
  return result;
}

std::string lastingPath(StringRef path) {
  std::string result;
  while (!path.empty()) {
    const size_t passing = passingLength(path.take_front(64), result);
    if (passing == 0)
      result += path[0];
    path = path.drop_front(std::max<size_t>(passing, 1));
  }
  return result;
}

std::string lastingPath(const model::FilePath &file) {
  const StringRef path = file.relativePath;
  return lastingPath(file.linkTarget.empty()
                         ? path.str()
                         : path.take_front(path.rfind('/') + 1).str() + file.linkTarget);
}

bool isSamePlace(StringRef a, StringRef b) {
  if (a.size() < b.size())
    std::swap(a, b);
  return a.consume_back(b) && (a.empty() || a.ends_with("/"));
}

} // namespace kernlink::rules
