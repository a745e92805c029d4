// The type by which C takes a parameter.
#pragma once

#include "bind/read/declarations.h"
#include "bind/read/symbol.h"

namespace kernlink::bind {

struct CType {
  /// "const float *" or "struct Point". If it is empty, C has no name for the type, and the caller
  /// points to the value's bytes.
  std::string code = {};
  bool needsHeader = false;
};

CType cTypeOfSpelling(const Spelling &spelling, const Declarations &declared);

/// `parameter` is as a header writes it: "const float *__restrict__ x".
CType cTypeOfDeclared(llvm::StringRef parameter, const Declarations &declared);

} // namespace kernlink::bind
