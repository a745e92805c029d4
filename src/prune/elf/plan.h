// One ELF file or static archive -> what it becomes. Nothing is written here.
#pragma once

#include "prune/elf/proof.h"

namespace kernlink::prune {

struct Plan {
  Outcome outcome;
  /// Both only if the status is `Pruned`. They point into the input.
  Rope contents = {};
  Promise promise = {};
};

llvm::Expected<Plan> plan(llvm::StringRef path, ByteView bytes, const Job &job);

} // namespace kernlink::prune
