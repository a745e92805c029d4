// What a kernel or a file is known by from one release to the next.
#pragma once

#include "model/file_path.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::rules {

/// `stableName`, and without the namespace in which CUB and Thrust spell their version and targets.
std::string lastingName(llvm::StringRef mangled);

/// The path without versions: "ops-1.2/libops-9f3c1a07.so.1.2" gives "ops/libops.so".
std::string lastingPath(llvm::StringRef path);
std::string lastingPath(const model::FilePath &file);

/// Whether one path is the other with more folders before it, as when a package is unpacked.
bool isSamePlace(llvm::StringRef a, llvm::StringRef b);

} // namespace kernlink::rules
