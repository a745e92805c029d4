// What points at each image set. A set may move only if that is its wrapper, and symbols that
// no other file can use. Anything else may go with a size that is stored where we cannot see it.
#pragma once

#include "prune/elf/host_file.h"
#include "prune/elf/splice.h"
#include "prune/job.h"

namespace kernlink::prune {

/// A word, an addend or a symbol of the file that must follow a set.
struct Reference {
  enum Kind : uint8_t { Address, Symbol };

  Kind kind;
  size_t set;
  uint64_t offset;
  size_t baseSection = 0; ///< What an address counts from, if not from zero.
};

/// Also tells each of `sets` whether it has a wrapper, and whether it is pinned.
llvm::Expected<std::vector<Reference>>
findReferences(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets, Workers &workers);

/// Makes them point at the sets' new addresses. `sections` is the output's table.
void retarget(const HostFile &file, llvm::ArrayRef<Reference> references,
              llvm::ArrayRef<StoredSet> sets, llvm::ArrayRef<elf::SectionHeader> sections,
              Splice &splice);

} // namespace kernlink::prune
