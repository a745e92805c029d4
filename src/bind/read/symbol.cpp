#include "bind/read/symbol.h"

#include "bind/cpp_text.h"
#include "bind/read/spelling.h"
#include "support/demangle.h"
#include "support/node_arena.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kStubPrefix = "__device_stub__";

/// A name may hold another function's name, as a lambda's does. If that has a `T_` and the kernel
/// has one too, they share a substitution, and LLVM takes the inner meaning for both. Rather than
/// pass a wrong type, we turn such substitutions into a type that cannot be spelled.
class KernelNameParser : public itanium::AbstractManglingParser<KernelNameParser, NodeArena> {
public:
  using AbstractManglingParser::AbstractManglingParser;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the base calls us statically.
  itanium::Node *parseEncoding(bool parseParameters = true) {
    ++depth;
    itanium::Node *encoding = AbstractManglingParser::parseEncoding(parseParameters);
    if (--depth == 1 && firstAmbiguous)
      for (size_t at = *std::exchange(firstAmbiguous, std::nullopt); at < Subs.size(); ++at)
        ambiguous.insert(Subs[at]);
    return encoding;
  }

  itanium::Node *parseTemplateParam() {
    if (depth > 1 && !firstAmbiguous)
      firstAmbiguous = Subs.size();
    return AbstractManglingParser::parseTemplateParam();
  }

  itanium::Node *parseSubstitution() {
    itanium::Node *node = AbstractManglingParser::parseSubstitution();
    return depth == 1 && ambiguous.contains(node) ? make<itanium::NameType>("auto") : node;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  unsigned depth = 0;
  std::optional<size_t> firstAmbiguous;
  llvm::SmallPtrSet<const itanium::Node *, 8> ambiguous;
};

template <class Print> std::string printed(Print print) {
  itanium::OutputBuffer buffer;
  print(buffer);
  std::string text{std::string_view(buffer)};
  std::free(buffer.getBuffer());
  return text;
}

std::string printedNode(const itanium::Node *node) {
  return printed([&](itanium::OutputBuffer &buffer) { node->print(buffer); });
}

void addScopes(const itanium::Node *node, Symbol &symbol) {
  if (node->getKind() == itanium::Node::KNestedName) {
    const auto *nested = static_cast<const itanium::NestedName *>(node);
    addScopes(nested->Qual, symbol);
    addScopes(nested->Name, symbol);
  } else if (std::string scope = printedNode(node); isInternalScope(scope)) {
    symbol.isInternal = true;
  } else {
    symbol.scopes.push_back(std::move(scope));
  }
}

/// `identifier` is a piece of `mangled`, where it follows its length and, if `static`, an L.
void setIdentifier(llvm::StringRef identifier, llvm::StringRef mangled, Symbol &symbol) {
  const size_t start = identifier.data() - mangled.data();
  const llvm::StringRef before =
      mangled.take_front(start - std::to_string(identifier.size()).size());
  symbol.identifier = identifier;
  symbol.stubName =
      (before + llvm::Twine(identifier.size() + kStubPrefix.size()) + kStubPrefix).str() +
      mangled.substr(start).str();
  const bool isScopesOwnLetter = !symbol.scopes.empty() && before.ends_with(symbol.scopes.back());
  symbol.isInternal |= before.ends_with("L") && !isScopesOwnLetter;
}

std::optional<Symbol> parseMangled(llvm::StringRef mangled) {
  using itanium::Node;
  if (!mangled.starts_with("_Z") || !isSafeToDemangle(mangled))
    return std::nullopt;
  KernelNameParser parser(mangled.begin(), mangled.end());
  const Node *name = parser.parse();
  if (!name)
    return std::nullopt;

  Symbol symbol;
  if (name->getKind() == Node::KFunctionEncoding) {
    const auto *function = static_cast<const itanium::FunctionEncoding *>(name);
    symbol.parameters = spellParameters(function->getParams(), mangled);
    symbol.parameterText = printed(
        [&](itanium::OutputBuffer &buffer) { function->getParams().printWithComma(buffer); });
    name = function->getName();
  }
  if (name->getKind() == Node::KLocalName)
    return Symbol{.identifier = mangled.str(), .isInternal = true, .isFunctionLocal = true};
  if (name->getKind() == Node::KNameWithTemplateArgs) {
    const auto *instance = static_cast<const itanium::NameWithTemplateArgs *>(name);
    symbol.templateArguments = spellTemplateArguments(instance->TemplateArgs, mangled);
    symbol.templateArgumentText = printedNode(instance->TemplateArgs);
    name = instance->Name;
  }
  if (name->getKind() == Node::KNestedName) {
    addScopes(static_cast<const itanium::NestedName *>(name)->Qual, symbol);
    name = static_cast<const itanium::NestedName *>(name)->Name;
  }
  while (name->getKind() == Node::KAbiTagAttr)
    name = static_cast<const itanium::AbiTagAttr *>(name)->Base;
  const llvm::StringRef identifier = writtenName(name, mangled);
  if (identifier.empty())
    return std::nullopt;
  setIdentifier(identifier, mangled, symbol);
  symbol.isInternal |= mangled.contains("_GLOBAL__N");
  return symbol;
}

} // namespace

std::string Symbol::qualifiedName() const {
  return scopes.empty() ? identifier : llvm::join(scopes, "::") + "::" + identifier;
}

bool Symbol::isInstantiated() const {
  return templateArguments || llvm::StringRef(qualifiedName()).contains('<');
}

Symbol parseSymbol(llvm::StringRef name) {
  const llvm::StringRef core = withoutUniqueMark(name);
  Symbol symbol = parseMangled(core).value_or(
      Symbol{.identifier = core.str(), .stubName = (kStubPrefix + core).str()});
  symbol.isInternal |= core != name;
  return symbol;
}

bool isProgramVariable(llvm::StringRef name) {
  // Tables of virtual functions, guards, literals, and the built-ins that Clang leaves at -O0.
  static const llvm::Regex compilerMade(
      R"(^(_Z[TG]|__|_?[$.]|(threadIdx|blockIdx|blockDim|gridDim|warpSize)$))");
  return !compilerMade.match(withoutUniqueMark(name)) && !parseSymbol(name).isFunctionLocal;
}

} // namespace kernlink::bind
