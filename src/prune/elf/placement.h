// Where the image sets of a linked file go. Code and data keep their addresses, so the sets are
// packed toward the start of their section, and the pages that this frees are cut from the file.
// A segment with such a hole becomes two. Sets that no longer fit go to a new last segment.
#pragma once

#include "prune/elf/header_room.h"

namespace kernlink::prune {

/// Addresses of an image section that nothing takes any more.
struct Gap {
  size_t section;
  uint64_t begin;
  uint64_t end;
  uint64_t cut = 0; ///< How many of its bytes leave the file.
};

struct Placement {
  /// Segments stay loadable if they shift by a multiple of this.
  uint64_t unit = 0;
  std::vector<Gap> gaps = {};
  /// For the new last segment, in order. Their addresses are not set yet.
  std::vector<StoredSet *> evicted = {};
  /// What makes room for more program headers. It goes with `evicted`, or else into a gap.
  Block block = {};
  size_t blockSection = 0;
  uint64_t blockAddress = 0;
  /// Split at the gaps, with the input's offsets and without the new last one.
  std::vector<elf::Segment> segments = {};
};

llvm::Expected<Placement> place(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets);

} // namespace kernlink::prune
