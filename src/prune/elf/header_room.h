// Linkers leave no spare program header, and GNU strip refuses a table of them that has moved.
// So the table grows in place, and the sections right behind it move away.
#pragma once

#include "prune/elf/host_file.h"
#include "prune/elf/splice.h"

namespace kernlink::prune {

/// patchelf adds a segment for the tables that it changes, and for the first sections if they are
/// in its way. A second run moves those tables again, and GNU strip misplaces a segment that is
/// left empty. So where the first section moves away, a spacer takes its place and its number. It
/// is an empty note, because patchelf 0.19 would sooner move the program headers than plain data.
inline constexpr llvm::StringLiteral kNoteSpacerPrefix = ".note.spacer.";
/// In a program with fixed addresses, patchelf puts the tables at the start of the file, and gives
/// them a writable segment only if they do not fit before the first plain data. In the room that
/// we left, .dynamic would be read-only. So there the spacer is plain data.
inline constexpr llvm::StringLiteral kDataSpacerPrefix = ".spacer.";
inline constexpr size_t kFirstSection = 1;

/// Neighbouring sections that can move.
struct Block {
  uint64_t offset = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<size_t> sections = {};

  /// The first address from `start` on that keeps its sections aligned.
  uint64_t placeFrom(uint64_t start) const { return start + (address - start) % alignment; }
};

/// What stands where `count` more headers would; it may be empty. Nothing if that cannot move.
std::optional<Block> blockBehindHeaders(const HostFile &file, size_t count);

bool needsSpacer(const HostFile &file, const Block &block);

/// Makes the dynamic section's entries follow the block.
void retargetDynamicEntries(const HostFile &file, const Block &block, uint64_t newAddress,
                            Splice &splice);

} // namespace kernlink::prune
