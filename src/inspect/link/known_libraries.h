// All that we know of particular libraries.
#pragma once

#include "model/binary.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::rules {

/// Whether it is a library of NVIDIA's or AMD's that chooses its kernels by GPU without a sign.
bool choosesKernelsUnseen(const model::File &file);

/// Whether the module is a loose image that says nothing about where a program runs: one with no
/// kernel, which profilers patch into other code, PTX whose kernels are empty, or one that a
/// profiler or AMD's runtime keeps for itself.
bool isToolImage(const model::Binary &binary, const model::Module &module);

/// Whether it is an empty kernel that is there to ask which image the driver picked.
bool isProbe(model::Name kernel);

/// Whether its library compiles a launch for each kind of GPU, built for or not, and picks one at
/// run time.
bool isTunedByItsLibrary(model::Name kernel);

/// Whether it is a namespace that spells a library's version and targets, as CUB_200700_750_NS
/// does.
bool isVersionNamespace(llvm::StringRef identifier);

} // namespace kernlink::rules
