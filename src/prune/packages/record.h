// A wheel's RECORD: CSV, with a line `path,sha256=DIGEST,size` for each file.
#pragma once

#include "support/byte_view.h"

#include <llvm/ADT/ArrayRef.h>

namespace kernlink::prune {

/// `record` with the line of `name` made true of `contents`, and every other byte as it was.
llvm::Expected<std::string> updatedRecord(llvm::StringRef record, llvm::StringRef name,
                                          ByteView contents);

/// `record` without the lines of these files.
std::string recordWithout(llvm::StringRef record, llvm::ArrayRef<llvm::StringRef> names);

} // namespace kernlink::prune
