#include "inspect/input/exclusions.h"

#include "support/text.h"

#include <llvm/Support/Path.h>

namespace kernlink::input {
namespace {

bool matchesPath(llvm::StringRef text, const Path &path) {
  const auto matches = [](llvm::StringRef pattern, llvm::StringRef name) {
    return !name.empty() &&
           (matchesPattern(pattern.str(), name) || matchesPattern(pattern.str() + "/*", name));
  };
  using llvm::sys::path::remove_leading_dotslash;
  llvm::StringRef pattern = remove_leading_dotslash(text.rtrim('/'));
  // A wildcard must not match the folders above what the user named.
  const llvm::StringRef shown = remove_leading_dotslash(path.shown);
  if (pattern.contains('/') && !pattern.starts_with("*") && matches(pattern, shown))
    return true;
  if (matches(pattern, path.linkTarget))
    return true;
  const bool isAnchored = pattern.consume_front("/");
  llvm::StringRef rest = path.relative;
  if (isAnchored)
    return matches(pattern, rest) || (path.files != disk() && matches(pattern, path.inFiles));
  if (matches(pattern, "/" + path.relative))
    return true;
  for (; !rest.empty(); rest = rest.split('/').second)
    if (matches(pattern, rest))
      return true;
  return false;
}

} // namespace

bool isExcluded(const Path &path, llvm::ArrayRef<std::string> patterns) {
  return llvm::any_of(patterns, [&](const std::string &text) { return matchesPath(text, path); });
}

} // namespace kernlink::input
