// Autotuning compiles one kernel many times, and each image calls it by the same name. So each
// variant is an image set of its own, with a public name of its own.
#pragma once

#include "bind/triton/cache.h"

namespace kernlink::bind::triton {

struct Variant {
  std::string name;
  /// For different targets. They are the same source, and are launched in the same way.
  std::vector<Compiled> compiles;
};

/// The result does not depend on the order of `compiles`.
std::vector<Variant> variantsOf(std::vector<Compiled> compiles);

} // namespace kernlink::bind::triton
