// Reads an output back, and holds it against what was seen of the input.
#pragma once

#include "prune/elf/contents.h"

namespace kernlink::prune {

/// Modules may change places, so they are compared as a sorted list of these hashes.
struct Fingerprint {
  uint64_t registrations = 0;
  uint64_t images = 0; ///< What the named GPUs pick, or the size of a set that is loaded by hand.

  auto operator<=>(const Fingerprint &) const = default;
};

/// `hashOfPicks` counts only if the module is launched.
Fingerprint fingerprintOf(const model::Module &module, uint64_t hashOfPicks);

/// What must be true of the output.
struct Promise {
  std::vector<Fingerprint> modules = {};
  std::vector<model::GpuSupport> gpus = {};
  std::vector<model::ByteRange> pinned = {}; ///< Of a linked input.
  Contents input = {};
};

llvm::Error prove(ByteView output, Promise promise, const Job &job);

} // namespace kernlink::prune
