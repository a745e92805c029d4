#pragma once

#include "prune/job.h"
#include "prune/temporary_file.h"

namespace kernlink::prune {

struct Rewritten {
  Outcome outcome;
  /// Proved, and without a name yet. None if the input stays as it is; a dry run needs none.
  std::optional<TemporaryFile> file = {};
};

/// Prunes an ELF file or static archive. The result lies beside `destination`, or among the
/// temporary files if that is empty.
llvm::Expected<Rewritten> rewriteBinary(llvm::StringRef path, ByteView bytes,
                                        llvm::StringRef destination, const Job &job);

} // namespace kernlink::prune
