#include "bind/read/spelling.h"

#include "bind/cpp_text.h"
#include "bind/read/library_types.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace kernlink::bind {
namespace {

using itanium::Node;
using itanium::NodeArray;
using Kind = Spelling::Kind;

constexpr llvm::StringLiteral kIntegerTypes[] = {
    "char",      "signed char",        "unsigned char", "short",    "unsigned short",
    "int",       "unsigned int",       "long",          "char16_t", "unsigned long",
    "long long", "unsigned long long", "wchar_t",       "char32_t"};
constexpr llvm::StringLiteral kOtherBuiltinTypes[] = {
    "void",           "bool",     "float", "double",           "long double",
    "std::nullptr_t", "__int128", "...",   "unsigned __int128"};
constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kLiteralSuffixes[] = {
    {"", "int"},         {"u", "unsigned int"},        {"l", "long"}, {"ul", "unsigned long"},
    {"ll", "long long"}, {"ull", "unsigned long long"}};
constexpr llvm::StringLiteral kOperators[] = {"+", "-",  "*",  "/",  "%",  "<<", ">>", "&", "|",
                                              "^", "==", "!=", "<=", ">=", "&&", "||", "<", ">"};

llvm::StringRef nameOf(const Node *node) {
  if (!node || node->getKind() != Node::KNameType)
    return "";
  return static_cast<const itanium::NameType *>(node)->getName();
}

NodeArray argumentsOf(const Node *list) {
  return std::get<0>(fieldsOf<itanium::TemplateArgs, NodeArray, Node *>(list));
}

/// `std::enable_if<condition, T>::type` is T in any instance that exists. The condition itself
/// may be any expression, which we could not write.
const Node *throughEnableIf(const Node *node) {
  if (node->getKind() != Node::KNestedName)
    return node;
  const Node *owner = static_cast<const itanium::NestedName *>(node)->Qual;
  if (owner->getKind() != Node::KNameWithTemplateArgs || owner->getBaseName() != "enable_if")
    return node;
  const NodeArray arguments =
      argumentsOf(static_cast<const itanium::NameWithTemplateArgs *>(owner)->TemplateArgs);
  return arguments.size() == 2 ? arguments[1] : node;
}

/// Arrays and functions are written inside an alias, so that every type is a plain prefix.
std::string aliased(const std::string &type) { return "kernlink_support::Type<" + type + ">"; }

class Speller {
public:
  explicit Speller(llvm::StringRef mangled) : mangled(mangled) {}

  std::vector<Spelling> spellEach(NodeArray nodes, bool areParameters) {
    std::vector<Spelling> spellings;
    forEachElement(nodes, [&](const Node *node) {
      current = {};
      current.code = areParameters ? parameter(node) : argument(node);
      const Spelling spelling = current;
      return [&, spelling] { spellings.push_back(spelling); };
    });
    return spellings;
  }

private:
  /// Flattens packs. `visit` spells a node and returns what to do if the element exists, because
  /// a pack's length is only met on the way through its pattern, and may be zero.
  template <class Visit> void forEachElement(NodeArray nodes, const Visit &visit) {
    for (const Node *node : nodes) {
      if (node->getKind() == Node::KTemplateParamQualifiedArg)
        node = std::get<1>(fieldsOf<itanium::TemplateParamQualifiedArg, Node *, Node *>(node));
      if (node->getKind() == Node::KTemplateArgumentPack) {
        forEachElement(static_cast<const itanium::TemplateArgumentPack *>(node)->getElements(),
                       visit);
      } else if (node->getKind() == Node::KParameterPackExpansion) {
        const llvm::SaveAndRestore<size_t> outerIndex(packIndex, 0);
        const llvm::SaveAndRestore<size_t> outerLength(packLength, 1);
        for (; packIndex < packLength; ++packIndex) {
          const auto keep =
              visit(static_cast<const itanium::ParameterPackExpansion *>(node)->getChild());
          if (packLength != 0)
            keep();
        }
      } else {
        visit(node)();
      }
    }
  }

  const Node *throughPacks(const Node *node) {
    while (node->getKind() == Node::KParameterPack) {
      const auto [elements] = fieldsOf<itanium::ParameterPack, NodeArray>(node);
      packLength = elements.size();
      if (packIndex >= elements.size())
        break;
      node = elements[packIndex];
    }
    return node;
  }

  std::string unspellable() {
    // Nothing of an empty pack is kept, so nothing is wrong with it.
    current.isSpellable = current.isSpellable && packLength == 0;
    return "void";
  }

  std::string list(NodeArray nodes) {
    std::vector<std::string> parts;
    forEachElement(nodes, [&](const Node *node) {
      return [&parts, code = any(node)] { parts.push_back(code); };
    });
    return llvm::join(parts, ", ");
  }

  /// The type as it is passed: no qualifiers, and a pointer for a reference, array or function.
  std::string parameter(const Node *node) {
    node = throughPacks(throughEnableIf(node));
    switch (node->getKind()) {
    case Node::KQualType:
      return parameter(static_cast<const itanium::QualType *>(node)->getChild());
    case Node::KPointerType:
      return pointerParameter(static_cast<const itanium::PointerType *>(node)->getPointee());
    case Node::KReferenceType:
      return pointerParameter(referent(node));
    case Node::KArrayType:
      return pointerParameter(
          std::get<0>(fieldsOf<itanium::ArrayType, const Node *, Node *>(node)));
    case Node::KFunctionType:
      return pointerParameter(node);
    default:
      current.kind = isBuiltin(node) ? Kind::Builtin : Kind::Named;
      return llvm::is_contained({"void", "..."}, nameOf(node)) ? unspellable() : any(node);
    }
  }

  std::string pointerParameter(const Node *pointee) {
    pointee = throughPacks(pointee);
    current.kind = Kind::Pointer;
    if (pointee->getKind() == Node::KFunctionType)
      current.kind = Kind::FunctionPointer;
    else if (pointee->getKind() == Node::KQualType)
      current.kind = Kind::PointerToConst;
    return declarator(any(pointee), "*");
  }

  const Node *referent(const Node *node) {
    while (node->getKind() == Node::KReferenceType)
      node = throughPacks(std::get<0>(
          fieldsOf<itanium::ReferenceType, const Node *, itanium::ReferenceKind>(node)));
    return node;
  }

  std::string argument(const Node *node) {
    std::string code = any(node);
    current.kind = Kind::Value;
    switch (node->getKind()) {
    case Node::KIntegerLiteral:
      current.valueType = literalType(node);
      return code;
    case Node::KBoolExpr:
      current.valueType = "bool";
      return code;
    case Node::KEnumLiteral:
      current.valueType =
          any(std::get<0>(fieldsOf<itanium::EnumLiteral, const Node *, std::string_view>(node)));
      return code;
    case Node::KBinaryExpr:
    case Node::KEnclosingExpr:
    case Node::KQualifiedName:
      return unspellable();
    default:
      current.kind = Kind::Named;
      return code;
    }
  }

  /// A type or a constant.
  std::string any(const Node *node) {
    node = throughPacks(node);
    switch (node->getKind()) {
    case Node::KQualType:
      return qualified(static_cast<const itanium::QualType *>(node));
    case Node::KPointerType:
      return declarator(any(static_cast<const itanium::PointerType *>(node)->getPointee()), "*");
    case Node::KReferenceType:
      return reference(node);
    case Node::KArrayType:
      return array(node);
    case Node::KFunctionType:
      return function(node);
    case Node::KPointerToMemberType:
      return memberPointer(node);
    case Node::KBinaryFPType:
      return nameOf(std::get<0>(fieldsOf<itanium::BinaryFPType, const Node *>(node))) == "16"
                 ? "_Float16"
                 : unspellable();
    case Node::KIntegerLiteral:
      return integer(node);
    case Node::KBoolExpr:
      return std::get<0>(fieldsOf<itanium::BoolExpr, bool>(node)) ? "true" : "false";
    case Node::KEnumLiteral: {
      const auto [type, digits] =
          fieldsOf<itanium::EnumLiteral, const Node *, std::string_view>(node);
      return format("static_cast<{0}>({1})", any(type), number(digits));
    }
    case Node::KBinaryExpr:
      return binary(node);
    default:
      return isBuiltin(node) ? builtin(nameOf(node)) : named(node);
    }
  }

  /// A user's type may be called `half` too, but then its name is a piece of the mangled name.
  bool isBuiltin(const Node *node) const {
    return node->getKind() == Node::KBinaryFPType ||
           (node->getKind() == Node::KNameType && writtenName(node, mangled).empty());
  }

  std::string builtin(llvm::StringRef name) {
    if (llvm::is_contained(kIntegerTypes, name) || llvm::is_contained(kOtherBuiltinTypes, name))
      return name.str();
    return unspellable();
  }

  std::string qualified(const itanium::QualType *node) {
    std::string type = any(node->getChild());
    std::string words;
    if (node->getQuals() & itanium::QualConst)
      words = "const";
    if (node->getQuals() & itanium::QualVolatile)
      words += words.empty() ? "volatile" : " volatile";
    // A template argument may be qualified already, and a repeated qualifier is an error.
    const bool isQualified = throughPacks(node->getChild())->getKind() == Node::KQualType;
    if (words.empty() || type.ends_with('&'))
      return type;
    if (!isQualified && type.ends_with('*'))
      return type + words;
    return words + " " + (isQualified ? aliased(type) : type);
  }

  std::string reference(const Node *node) {
    const auto [target, kind] =
        fieldsOf<itanium::ReferenceType, const Node *, itanium::ReferenceKind>(node);
    const std::string type = any(target);
    return declarator(type.ends_with('&') ? aliased(type) : type,
                      kind == itanium::ReferenceKind::LValue ? "&" : "&&");
  }

  std::string array(const Node *node) {
    const auto [element, extent] = fieldsOf<itanium::ArrayType, const Node *, Node *>(node);
    std::string length;
    if (extent)
      length = extent->getKind() == Node::KNameType ? number(nameOf(extent)) : any(extent);
    return aliased(any(element) + "[" + length + "]");
  }

  std::string function(const Node *node) {
    const auto [result, parameters, qualifiers, refQualifier, exceptions] =
        fieldsOf<itanium::FunctionType, const Node *, NodeArray, itanium::Qualifiers,
                 itanium::FunctionRefQual, const Node *>(node);
    const std::string type = any(result) + "(" + list(parameters) + ")";
    if (refQualifier != itanium::FrefQualNone || (qualifiers & ~itanium::QualConst) ||
        (exceptions && nameOf(exceptions) != "noexcept"))
      return unspellable();
    return aliased(type + (qualifiers ? " const" : "") + (exceptions ? " noexcept" : ""));
  }

  std::string memberPointer(const Node *node) {
    const auto [owner, member] =
        fieldsOf<itanium::PointerToMemberType, const Node *, const Node *>(node);
    return aliased(format("{0}({1}::*)", any(member), named(throughPacks(owner))));
  }

  std::string number(llvm::StringRef digits) {
    const bool isNegative = digits.consume_front("n");
    uint64_t value = 0;
    if (digits.getAsInteger(10, value) || (isNegative && value > INT64_MAX))
      return unspellable();
    return format("{0}{1}{2}", isNegative ? "-" : "", value, value > INT64_MAX ? "u" : "");
  }

  std::string literalType(const Node *node) {
    const llvm::StringRef mark =
        std::get<0>(fieldsOf<itanium::IntegerLiteral, std::string_view, std::string_view>(node));
    for (const auto &[suffix, type] : kLiteralSuffixes)
      if (mark == suffix)
        return type.str();
    return llvm::is_contained(kIntegerTypes, mark) ? mark.str() : unspellable();
  }

  std::string integer(const Node *node) {
    const std::string type = literalType(node);
    const std::string value = number(static_cast<const itanium::IntegerLiteral *>(node)->value());
    for (const auto &[suffix, suffixType] : kLiteralSuffixes)
      if (type == suffixType && !value.ends_with('u'))
        return value + suffix.str();
    return format("static_cast<{0}>({1})", type, value);
  }

  std::string binary(const Node *node) {
    const auto [left, operation, right, precedence] =
        fieldsOf<itanium::BinaryExpr, const Node *, std::string_view, const Node *, Node::Prec>(
            node);
    const std::string code = format("({0} {1} {2})", any(left), operation, any(right));
    return llvm::is_contained(kOperators, llvm::StringRef(operation)) ? code : unspellable();
  }

  /// A class, enumeration or template, with its scopes.
  std::string named(const Node *node) {
    std::vector<std::string> path;
    const std::string code = scoped(node, path);
    if (const std::string name = llvm::join(path, "::"); isLibraryType(name))
      current.libraryTypes.push_back(name);
    else
      llvm::append_range(current.userNames, path);
    return code;
  }

  std::string scoped(const Node *node, std::vector<std::string> &path) {
    node = throughPacks(node);
    switch (node->getKind()) {
    case Node::KNameType: {
      const llvm::StringRef name = nameOf(node);
      if (isInternalScope(name))
        return "";
      if (!isIdentifier(name) || isReservedWord(name))
        return unspellable();
      path.push_back(name.str());
      return "::" + name.str();
    }
    case Node::KNestedName: {
      const auto *nested = static_cast<const itanium::NestedName *>(node);
      const std::string scope = scoped(nested->Qual, path);
      return scope + scoped(nested->Name, path);
    }
    case Node::KNameWithTemplateArgs: {
      const auto *instance = static_cast<const itanium::NameWithTemplateArgs *>(node);
      const std::string name = scoped(instance->Name, path);
      return name + "<" + list(argumentsOf(instance->TemplateArgs)) + ">";
    }
    case Node::KAbiTagAttr:
      return scoped(static_cast<const itanium::AbiTagAttr *>(node)->Base, path);
    default:
      return unspellable();
    }
  }

  llvm::StringRef mangled;
  Spelling current;
  size_t packIndex = 0;
  size_t packLength = 1;
};

} // namespace

std::vector<Spelling> spellParameters(NodeArray parameters, llvm::StringRef mangled) {
  return Speller(mangled).spellEach(parameters, /*areParameters=*/true);
}

std::vector<Spelling> spellTemplateArguments(const Node *list, llvm::StringRef mangled) {
  return Speller(mangled).spellEach(argumentsOf(list), /*areParameters=*/false);
}

llvm::StringRef writtenName(const Node *node, llvm::StringRef mangled) {
  const llvm::StringRef name = nameOf(node);
  const std::less<> isBefore;
  return isBefore(mangled.begin(), name.data()) && isBefore(name.data(), mangled.end()) ? name : "";
}

bool isInternalScope(llvm::StringRef name) {
  return name == "(anonymous namespace)" || name.starts_with("_INTERNAL_");
}

} // namespace kernlink::bind
