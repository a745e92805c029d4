#pragma once

#include "packing/rope.h"
#include "support/byte_writing.h"

#include <map>

namespace kernlink::prune {

using packing::Rope;

/// A file as a set of edits to another. All offsets are those of the original.
class Splice {
public:
  explicit Splice(ByteView original) : original(original) {}

  /// Takes the place of an earlier edit at the same offset. Edits must not overlap otherwise.
  void replace(uint64_t offset, uint64_t size, Rope contents);

  template <class Record> void overwrite(uint64_t offset, const Record &record) {
    replace(offset, sizeof record, Rope(bytesOf(record)));
  }

  /// The edited bytes of a range, whose edits are then forgotten.
  llvm::Expected<Rope> take(uint64_t offset, uint64_t size);
  llvm::Expected<Rope> finish() { return take(0, original.size()); }

  /// Where the byte at `offset` ends up.
  uint64_t shifted(uint64_t offset) const;

private:
  struct Edit {
    uint64_t size;
    Rope contents;
  };

  ByteView original;
  std::map<uint64_t, Edit> edits;
  /// The end of each edit that changes the size, with that change. These are few.
  std::map<uint64_t, int64_t> shifts;
};

} // namespace kernlink::prune
