// The file around its new image sets. Both functions set each one's new address.
#pragma once

#include "prune/elf/references.h"

namespace kernlink::prune {

llvm::Expected<Rope> layOutObject(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets,
                                  llvm::ArrayRef<Reference> references);

struct LinkedOutput {
  Rope contents;
  uint64_t paddingBytes; ///< Freed, but still in the file.
};

llvm::Expected<LinkedOutput> layOutLinked(const HostFile &file,
                                          llvm::MutableArrayRef<StoredSet> sets,
                                          llvm::ArrayRef<Reference> references);

} // namespace kernlink::prune
