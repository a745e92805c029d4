// A compile's manifests → its record.
#pragma once

#include "record/record.h"

#include <llvm/ADT/ArrayRef.h>

namespace kernlink::record {

/// A kernel's name, given that or the name of the stub that Clang launches it with.
std::string withoutStubMark(llvm::StringRef symbol);

/// Adds the entries of `sides`, of which the host's is the first, and the layouts that they need.
/// What a comment in the source accepts for every target is left out.
void addEntries(llvm::ArrayRef<const manifest::Manifest *> sides, Record &record);

} // namespace kernlink::record
