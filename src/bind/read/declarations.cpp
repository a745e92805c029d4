#include "bind/read/declarations.h"

#include "bind/cpp_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

using Tokens = llvm::ArrayRef<std::string>;

/// A token, or a bracketed group that stands as its opening bracket.
struct Piece {
  llvm::StringRef token;
  Tokens inside = {};
};
using Statement = std::vector<Piece>;

Piece takePiece(Tokens &tokens) {
  const Tokens start = tokens;
  int depth = 0;
  do {
    const llvm::StringRef token = tokens.consume_front();
    depth +=
        llvm::is_contained({"(", "[", "{"}, token) - llvm::is_contained({")", "]", "}"}, token);
  } while (depth > 0 && !tokens.empty());
  const size_t length = start.size() - tokens.size();
  return {start.front(), length > 2 ? start.slice(1, length - 2) : Tokens()};
}

bool holds(const Statement &statement, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(statement,
                      [&](const Piece &p) { return llvm::is_contained(words, p.token); });
}

bool isDeclarableName(llvm::StringRef token) {
  return isIdentifier(token) && !isReservedWord(token) &&
         !(token.starts_with("__") && token.ends_with("__"));
}

/// Splits at the commas outside template arguments, and leaves out initializers.
std::vector<Statement> declarators(const Statement &statement, bool keepTemplateArguments) {
  std::vector<Statement> parts(1);
  int angles = 0;
  bool isInitializer = false;
  for (const Piece &piece : statement) {
    if (angles == 0 && piece.token == ",") {
      parts.emplace_back();
      isInitializer = false;
      continue;
    }
    isInitializer |= angles == 0 && piece.token == "=";
    angles += piece.token == "<";
    if (!isInitializer && (angles == 0 || keepTemplateArguments))
      parts.back().push_back(piece);
    angles -= angles > 0 && piece.token == ">";
  }
  return parts;
}

std::string textOf(const Statement &statement) {
  std::string text;
  const auto add = [&](llvm::StringRef token) {
    const bool followsWord = !text.empty() && (llvm::isAlnum(text.back()) ||
                                               llvm::StringRef("_,>").contains(text.back()));
    if (followsWord && (llvm::isAlnum(token[0]) || llvm::StringRef("_*&").contains(token[0])))
      text += ' ';
    text += token;
  };
  for (const Piece &piece : statement) {
    add(piece.token);
    llvm::for_each(piece.inside, add);
    if (const size_t bracket = llvm::StringRef("([{").find(piece.token); bracket < 3)
      text += ")]}"[bracket];
  }
  return text;
}

std::vector<std::string> parameterTexts(Tokens list) {
  Statement pieces;
  while (!list.empty())
    pieces.push_back(takePiece(list));
  std::vector<std::string> texts;
  for (const Statement &parameter : declarators(pieces, /*keepTemplateArguments=*/true))
    if (std::string text = textOf(parameter); !text.empty() && text != "void")
      texts.push_back(std::move(text));
  return texts;
}

/// The last `name(…)`: macros and attributes with arguments come before a function's name.
const Piece *functionName(const Statement &declarator) {
  for (size_t at = declarator.size(); at-- > 1;) {
    const Piece &group = declarator[at];
    if (group.token == "(" && (group.inside.empty() || group.inside[0] != "*") &&
        isDeclarableName(declarator[at - 1].token))
      return &declarator[at - 1];
  }
  return nullptr;
}

llvm::StringRef variableName(const Statement &declarator) {
  for (const Piece &piece : declarator)
    if (piece.token == "(" && piece.inside.size() > 1 && piece.inside[0] == "*")
      return piece.inside[1];
  for (const Piece &piece : llvm::reverse(declarator))
    if (isDeclarableName(piece.token))
      return piece.token;
  return "";
}

class DeclarationFinder {
public:
  void scan(Tokens tokens) {
    Statement statement;
    while (!tokens.empty()) {
      const bool opensScope = tokens[0] == "{" && !statement.empty() &&
                              (holds(statement, {"namespace"}) || statement.back().token == "\"");
      if (opensScope || tokens[0] == "}") {
        opensScope ? enter(statement) : leave();
        tokens.consume_front();
        statement.clear();
        continue;
      }
      const Piece piece = takePiece(tokens);
      const bool endsFunction = piece.token == "{" && isFunctionHead(statement);
      if (piece.token == ";" || endsFunction)
        declare(std::exchange(statement, {}));
      else
        statement.push_back(piece);
    }
  }

  Declarations found;

private:
  static bool isFunctionHead(const Statement &statement) {
    const Statement head = declarators(statement, false).back();
    return functionName(head) || holds(head, {"operator"});
  }

  void enter(const Statement &head) {
    outerLengths.push_back(scope.size());
    bool isName = false;
    for (const Piece &piece : head) {
      if (isName && isDeclarableName(piece.token))
        scope += (piece.token + "::").str();
      isName |= piece.token == "namespace";
    }
  }

  void leave() {
    if (!outerLengths.empty())
      scope.resize(outerLengths.pop_back_val());
  }

  void declare(const Statement &statement) {
    const std::vector<Statement> parts = declarators(statement, false);
    const Statement &head = parts.front();
    const bool isTemplate = holds(head, {"template"});
    for (const auto &[before, name] : llvm::zip(head, llvm::drop_begin(head, !head.empty())))
      if (isTemplate && llvm::is_contained({"struct", "class", "union", "using"}, before.token))
        found.typeTemplates.insert(name.token);
    if (holds(head, {"typedef", "using", "static_assert", "operator"}))
      return;

    if (const Piece *name = functionName(head)) {
      found.functions.emplace(scope + name->token.str(),
                              DeclaredFunction{parameterTexts(std::next(name)->inside),
                                               holds(head, {"__global__"}), isTemplate});
      return;
    }
    const bool isStrongDefinition =
        !holds(head, {"extern", "static", "inline", "const", "constexpr", "template"});
    for (const Statement &part : parts)
      found.variables[scope + variableName(part).str()].isStrongDefinition |= isStrongDefinition;
  }

  std::string scope; ///< "a::b::".
  llvm::SmallVector<size_t> outerLengths;
};

} // namespace

Declarations findDeclarations(const HeaderTokens &tokens) {
  DeclarationFinder finder;
  finder.scan(tokens.code);
  finder.found.mentioned.insert_range(tokens.code);
  finder.found.mentioned.insert_range(tokens.inMacros);
  finder.found.isIncomplete = tokens.isIncomplete;
  return std::move(finder.found);
}

CNames findCNames(const HeaderTokens &tokens) {
  CNames names{.isIncomplete = tokens.isIncomplete};
  const bool hasTypedefs = llvm::is_contained(tokens.code, "typedef");
  llvm::StringRef previous;
  for (const std::string &token : tokens.code) {
    const bool isTag = llvm::is_contained({"struct", "union", "enum"}, previous);
    std::string &spelling = names.spellings.try_emplace(token, token).first->second;
    const bool lacksTag = !isTag && spelling != token && !hasTypedefs;
    if (lacksTag || (previous == "extern" && token == "\"") ||
        llvm::is_contained(
            {"::", "class", "constexpr", "namespace", "operator", "template", "using", "__host__"},
            token))
      return {};
    if (isTag && isIdentifier(token))
      spelling = (previous + " " + token).str();
    previous = token;
  }
  return names;
}

} // namespace kernlink::bind
