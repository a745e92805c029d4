// LLVM's tree of a mangled name -> C++ source text. The demangler's own printing will not do: it
// is not always C++, and it would copy any text in the name into our output.
#pragma once

#include "bind/read/symbol.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <tuple>

namespace kernlink::bind {

namespace itanium = llvm::itanium_demangle;

/// The arguments that `node` was constructed from. Most nodes have no other accessor.
template <class Kind, class... Fields> std::tuple<Fields...> fieldsOf(const itanium::Node *node) {
  std::tuple<Fields...> fields;
  static_cast<const Kind *>(node)->match([&](Fields... values) { fields = {values...}; });
  return fields;
}

/// `mangled` is the text that the nodes were parsed from.
std::vector<Spelling> spellParameters(itanium::NodeArray parameters, llvm::StringRef mangled);
std::vector<Spelling> spellTemplateArguments(const itanium::Node *list, llvm::StringRef mangled);

/// The identifier of a plain name that stands in `mangled` letter for letter, or else nothing.
llvm::StringRef writtenName(const itanium::Node *node, llvm::StringRef mangled);

/// Whether a scope's name stands for an anonymous namespace, or for nvcc's mark of `static`.
bool isInternalScope(llvm::StringRef name);

} // namespace kernlink::bind
