// A device symbol's name, taken apart into what C++ code needs to speak of it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace kernlink::bind {

/// A parameter's type or a template argument, as C++.
struct Spelling {
  enum class Kind : uint8_t { Builtin, Pointer, PointerToConst, FunctionPointer, Named, Value };

  Kind kind = Kind::Builtin;
  std::string code = {};      ///< "const ::ns::Point *" or "4u". Meaningless unless `isSpellable`.
  std::string valueType = {}; ///< A value's type.
  bool isSpellable = true;    ///< False for a lambda, a local class and the like.

  std::vector<std::string> userNames = {};    ///< Identifiers that the user's headers must supply.
  std::vector<std::string> libraryTypes = {}; ///< "float4", "__half" or "std::array".
};

struct Symbol {
  std::vector<std::string> scopes = {}; ///< Outermost first, without anonymous namespaces.
  std::string identifier = {};          ///< The whole name if it is not mangled.
  bool isInternal = false;
  bool isFunctionLocal = false;

  std::optional<std::vector<Spelling>> templateArguments = {}; ///< Packs are flattened.
  std::optional<std::vector<Spelling>> parameters = {};

  // As the demangler prints them.
  std::string templateArgumentText = {};
  std::string parameterText = {};

  /// What Clang's `<<<>>>` calls: `__device_stub__` goes before the identifier, then it is mangled.
  std::string stubName = {};

  /// "ns::scale".
  std::string qualifiedName() const;
  /// An instance of a template or a member of one, which any number of files may define.
  bool isInstantiated() const;
};

Symbol parseSymbol(llvm::StringRef name);

/// False for string literals, function statics and what else a compiler makes for itself.
bool isProgramVariable(llvm::StringRef name);

} // namespace kernlink::bind
