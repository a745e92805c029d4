#include "bind/read/c_types.h"

#include "bind/cpp_text.h"
#include "bind/read/library_types.h"
#include "support/cpp_lexer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace kernlink::bind {
namespace {

using llvm::StringRef;

bool isWordOfCType(StringRef word) {
  static const llvm::Regex words("^(void|bool|char|short|int|long|signed|unsigned|float|double|"
                                 "size_t|ptrdiff_t|u?int(8|16|32|64|ptr)_t)$");
  return words.match(word);
}

/// Qualifiers and attributes, which do not change how a value is passed.
bool isDecoration(StringRef word) {
  return llvm::is_contained({"const", "volatile", "restrict", "__restrict", "__restrict__",
                             "__grid_constant__", "struct", "union", "enum", "typename"},
                            word);
}

/// The words of a type, up to any `*`, `&` or bracket and without a parameter's name.
std::vector<StringRef> baseTypeOf(llvm::ArrayRef<StringRef> tokens) {
  std::vector<StringRef> words;
  for (const StringRef token : tokens) {
    if (isDecoration(token))
      continue;
    if (token == "::" && words.empty())
      continue;
    if (isWordOfCType(token) && words == std::vector<StringRef>{"std", "::"})
      words.clear();
    const bool isName = isIdentifier(token) && !isWordOfCType(token) && !words.empty() &&
                        words.back() != "::" && !llvm::is_contained(words, "<");
    if (isName || llvm::is_contained({"*", "&", "&&", "[", "("}, token))
      break;
    words.push_back(token);
  }
  return words;
}

CType valueType(llvm::ArrayRef<StringRef> words, const Declarations &declared) {
  if (!words.empty() && llvm::all_of(words, isWordOfCType))
    return {llvm::join(words, " ")};
  if (words.size() != 1 || !isIdentifier(words[0]) || isReservedWord(words[0]) ||
      isLibraryType(words[0]) || words[0].starts_with("_") || words[0] == "CUtensorMap")
    return {};
  const auto found = declared.inC.spellings.find(words[0]);
  if (found != declared.inC.spellings.end())
    return {found->second, /*needsHeader=*/true};
  return declared.inC.isIncomplete ? CType{words[0].str(), /*needsHeader=*/true} : CType{};
}

/// A pointer to anything but a number is a `void *`, which needs no header.
std::string pointerTo(llvm::ArrayRef<StringRef> words, bool isToConst) {
  const bool isToNumber = !words.empty() && llvm::all_of(words, isWordOfCType);
  return (isToConst ? "const " : "") + (isToNumber ? llvm::join(words, " ") : "void") + " *";
}

} // namespace

CType cTypeOfDeclared(StringRef parameter, const Declarations &declared) {
  const std::vector<StringRef> tokens = takeCppLine(parameter);
  // What stands in a template's arguments says nothing of the parameter itself.
  const auto outer = llvm::ArrayRef(tokens).drop_front(
      std::ranges::find(tokens.rbegin(), tokens.rend(), ">").base() - tokens.begin());
  const auto isIndirection = [](StringRef token) {
    return llvm::is_contained({"*", "&", "&&", "[", "("}, token);
  };
  const std::vector<StringRef> words = baseTypeOf(tokens);
  const size_t depth = llvm::count_if(outer, isIndirection);
  if (depth == 0)
    return valueType(words, declared);
  if (depth > 1)
    return {"const void *"};
  return {pointerTo(words, llvm::is_contained(outer.take_until(isIndirection), "const") ||
                               tokens.front() == "const")};
}

CType cTypeOfSpelling(const Spelling &spelling, const Declarations &declared) {
  if (spelling.kind == Spelling::Kind::FunctionPointer)
    return {"const void *"};
  return cTypeOfDeclared(spelling.code, declared);
}

} // namespace kernlink::bind
