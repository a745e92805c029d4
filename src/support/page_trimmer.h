// The one way in which the pages of mapped files are given back. Readers go through gigabytes and
// never think of memory: a thread watches how much of those files is resident, and when that is
// too much, unmaps it all. The bytes stay in the files, and come back when they are used again.
#pragma once

#include "support/byte_view.h"

namespace kernlink {

/// While it lives, `mapping` is trimmed. It must be a whole mapping of a file, and either shared
/// or never written to.
class TrimmedPages {
public:
  explicit TrimmedPages(ByteView mapping);
  TrimmedPages(const TrimmedPages &) = delete;
  ~TrimmedPages();

private:
  ByteView mapping;
};

/// What that thread does. It comes late when all cores are busy, so who hands out work calls it
/// too.
void trimPagesIfNeeded();

} // namespace kernlink
