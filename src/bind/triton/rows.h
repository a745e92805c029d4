// Triton's variants → the table that the generated files are written from.
#pragma once

#include "bind/read/interface.h"
#include "bind/triton/variants.h"

namespace kernlink::bind::triton {

struct Bound {
  Interface interface;
  /// One for each kernel of the interface.
  std::vector<Module> modules;
};

/// Fails if an image does not agree with its metadata or its IR.
llvm::Expected<Bound> bindVariants(llvm::ArrayRef<Variant> variants, const Options &options);

} // namespace kernlink::bind::triton
