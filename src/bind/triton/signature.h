// A kernel's own arguments, from the line of Triton's IR that opens it:
//   tt.func public @scale(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("x"(#loc)), %n: i32)
// Constants are gone by then, and a tuple or a tensor descriptor has become several arguments.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace kernlink::bind::triton {

struct Argument {
  std::string name;
  std::string type; ///< "!tt.ptr<f32>" or "i32".
  /// The kernel was compiled for values that are multiples of this.
  uint32_t divisor = 1;
  /// On AMD: the kernel reaches only the first 2 GiB behind this pointer.
  bool hasShortRange = false;

  bool operator==(const Argument &) const = default;
};

llvm::Expected<std::vector<Argument>> parseSignature(llvm::StringRef ir);

} // namespace kernlink::bind::triton
