#include "bind/read/header_tokens.h"

#include "support/cpp_lexer.h"
#include "support/error.h"
#include "support/input_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <optional>
#include <set>

namespace kernlink::bind {
namespace {

using llvm::StringRef;
using Line = std::vector<StringRef>;

constexpr unsigned kMaxIncludeDepth = 200;

/// What a host compiler makes of a condition, if that does not depend on the user's macros.
std::optional<bool> evaluate(llvm::ArrayRef<StringRef> condition, Language language) {
  static const llvm::Regex gpuOnly("^(0|__(CUDA|HIP|NVCC|AMDGCN|NVPTX)(CC|CC_RTC|_ARCH|_DEVICE_"
                                   "COMPILE)?__(>=?[0-9]+)?)$");
  const auto term = [&](StringRef text) -> std::optional<bool> {
    const bool isNegated = text.consume_front("!");
    if (text == "1" || text == "__cplusplus")
      return (text == "1" || language == Language::Cpp) != isNegated;
    return gpuOnly.match(text) ? std::optional(isNegated) : std::nullopt;
  };
  std::string text;
  for (const StringRef token : condition)
    if (!llvm::is_contained({"defined", "(", ")"}, token))
      text += token;
  // Without the parentheses, only a chain of one operator keeps its meaning.
  const bool isOr = StringRef(text).contains("||");
  const bool negatesGroup = llvm::join(condition, "").find("!(") != std::string::npos;
  if ((isOr && StringRef(text).contains("&&")) || negatesGroup)
    return std::nullopt;
  std::optional<bool> result = !isOr;
  for (const StringRef part : llvm::split(text, isOr ? "||" : "&&")) {
    const std::optional<bool> value = term(part);
    if (value == isOr)
      return isOr;
    if (!value)
      result = std::nullopt;
  }
  return result;
}

/// The open `#if`s of one file. Where a condition is not known, every branch is read.
class Conditions {
public:
  bool isActive() const { return open.empty() || open.back().isActive; }

  void apply(StringRef directive, Line condition, Language language) {
    if (directive == "ifndef")
      condition.insert(condition.begin(), "!");
    if (directive.starts_with("if"))
      open.push_back({.isSettled = !isActive()});
    if (open.empty())
      return;
    if (directive == "endif") {
      open.pop_back();
    } else if (directive.starts_with("if") || directive.starts_with("el")) {
      const std::optional<bool> value = directive == "else" ? true : evaluate(condition, language);
      open.back().isActive = !open.back().isSettled && value != false;
      open.back().isSettled |= value == true;
    }
  }

private:
  struct Level {
    bool isSettled = false; ///< No later branch can be taken.
    bool isActive = false;
  };
  std::vector<Level> open;
};

class HeaderReader {
public:
  explicit HeaderReader(Language language) : language(language) {}

  llvm::Error read(StringRef path, unsigned depth) {
    KL_TRY(const std::string text, readFile(path));
    if (StringRef(text).contains('\0'))
      return fail("{0}: not a C++ header: it holds NUL bytes, as binary and UTF-16 files do", path);
    llvm::sys::fs::UniqueID identity;
    if (!llvm::sys::fs::getUniqueID(path, identity) && !visited.insert(identity).second)
      return llvm::Error::success();

    Conditions conditions;
    for (CppLines lines(text); !lines.atEnd();) {
      const Line line = lines.next();
      const bool isDirective = !line.empty() && line[0] == "#";
      if (isDirective && line.size() > 1) {
        const Line operands(line.begin() + 2, line.end());
        conditions.apply(line[1], operands, language);
        if (conditions.isActive() && line[1] == "include")
          KL_CHECK(include(llvm::join(operands, ""), path, depth));
        if (conditions.isActive() && line[1] == "define")
          define(operands);
      } else if (!isDirective && conditions.isActive()) {
        for (const StringRef token : line)
          tokens.code.emplace_back(token.contains('"') ? "\"" : token);
      }
    }
    return llvm::Error::success();
  }

  HeaderTokens tokens;

private:
  void define(const Line &macro) {
    tokens.inMacros.insert(tokens.inMacros.end(), macro.begin(), macro.end());
    tokens.isIncomplete |= llvm::is_contained(macro, "##");
  }

  llvm::Error include(StringRef operand, StringRef includer, unsigned depth) {
    // These declare nothing that a kernel's name could hold, beyond the library types.
    static const llvm::Regex wellKnown(
        R"(^(c?(std[a-z]+|math|assert|limits|string)(\.h)?|type_traits|)"
        R"((cuda(_runtime.*|_[bf].*)?|vector_.*|hip/hip_.*)\.h)$)");
    const StringRef name = operand.trim("\"<>");
    llvm::SmallString<256> path(name);
    if (llvm::sys::path::is_relative(name)) {
      path = llvm::sys::path::parent_path(includer);
      llvm::sys::path::append(path, name);
    }
    if (operand.starts_with("\"") && depth < kMaxIncludeDepth &&
        llvm::sys::fs::is_regular_file(path))
      return read(path, depth + 1);
    tokens.isIncomplete |= !wellKnown.match(name);
    return llvm::Error::success();
  }

  Language language;
  std::set<llvm::sys::fs::UniqueID> visited;
};

} // namespace

llvm::Expected<HeaderTokens> readHeaderTokens(llvm::ArrayRef<std::string> paths,
                                              Language language) {
  HeaderReader reader(language);
  for (const std::string &path : paths)
    KL_CHECK(reader.read(path, 0));
  return std::move(reader.tokens);
}

} // namespace kernlink::bind
