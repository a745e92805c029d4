#pragma once

#include "packing/image_set.h"

namespace kernlink::scan {

/// What a module of PTX starts with, after its comments.
constexpr llvm::StringLiteral kPtxStart = ".version";

/// Finds whole modules of PTX among the strings of one section.
class PtxStrings {
public:
  explicit PtxStrings(ByteView section) : section(section.text()) {}

  /// The module whose `kPtxStart` is at `offset`, unless it is a fragment or a template, or has no
  /// kernel. Offsets must be given in order.
  std::optional<packing::ImageSet> moduleAt(uint64_t offset);

private:
  llvm::StringRef section;
  uint64_t stringEnd = 0; ///< The NUL after the latest offset.
  uint64_t lookedAt = 0;  ///< No byte is lexed for two modules, so the time stays linear.
};

} // namespace kernlink::scan
