// Which names the user's headers declare. We never work out a type here: the generated code asks
// the compiler, with `decltype`. We only need to know whether it can ask.
#pragma once

#include "bind/read/header_tokens.h"

#include <llvm/ADT/StringSet.h>

#include <map>

namespace kernlink::bind {

struct DeclaredFunction {
  std::vector<std::string> parameters = {}; ///< As written, for comments and messages.
  bool isKernel = false;
  bool isTemplate = false;
};

struct DeclaredVariable {
  /// A host compiler sees `__device__ int x;` as a definition, once in each file that includes it.
  bool isStrongDefinition = false;
};

/// What a C compiler would find in the headers. It is empty if they are for C++ alone.
struct CNames {
  /// Each name, with "struct ", "union " or "enum " if it needs that before it.
  llvm::StringMap<std::string> spellings = {};
  bool isIncomplete = false;
};

/// Functions and variables are keyed by qualified name.
struct Declarations {
  std::multimap<std::string, DeclaredFunction> functions = {};
  std::map<std::string, DeclaredVariable> variables = {};
  llvm::StringSet<> typeTemplates = {};
  llvm::StringSet<> mentioned = {};
  bool isIncomplete = false; ///< The headers may declare names that we did not see.
  CNames inC = {};
};

Declarations findDeclarations(const HeaderTokens &tokens);

/// `tokens` were read as C.
CNames findCNames(const HeaderTokens &tokens);

} // namespace kernlink::bind
