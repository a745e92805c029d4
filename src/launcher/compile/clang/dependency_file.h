#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace kernlink::launcher {

/// Joins the Make rules that the passes wrote for one object, since a header may be included on one
/// side only. The first gives the target. `addsPhonyRules` is the compiler's -MP.
std::string mergeDependencyFiles(llvm::ArrayRef<std::string> files, bool addsPhonyRules);

} // namespace kernlink::launcher
