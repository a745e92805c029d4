// LLVM's archive writer wants every member in memory at once, so we change the two things that
// depend on a member's size ourselves: the field in its header, and the offsets in the index.
#pragma once

#include "prune/elf/splice.h"

namespace kernlink::prune {

struct StaticArchive {
  struct Member {
    std::string name;
    ByteView bytes;
  };

  /// Takes the GNU format, and checks that each symbol of the index leads to a member.
  static llvm::Expected<StaticArchive> open(ByteView bytes);

  /// `replacements` has new contents by the old ones' offsets.
  llvm::Expected<Rope> with(const std::map<uint64_t, Rope> &replacements) const;

  ByteView bytes;
  std::vector<Member> members = {};
  ByteView index = {}; ///< The offset of a member's header for each symbol, big-endian.
  uint64_t indexEntryBytes = 0;
};

} // namespace kernlink::prune
