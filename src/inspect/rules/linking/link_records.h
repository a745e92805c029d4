// What the records that kernlink-cc left in the inputs say.
#pragma once

#include "inspect/link/linked_file.h"
#include "record/conflicts.h"

namespace kernlink::rules {

struct RecordedConflict {
  struct Place {
    const LinkedFile *file;
    const model::Binary *binary;
  };

  record::Conflict conflict;
  Place first;
  Place second;
  /// If not, the two only lie in one folder or package.
  bool areJoined = true;
};

std::vector<RecordedConflict> recordedConflicts(llvm::ArrayRef<LinkedFile> files);

/// Adds the file's modules, and those that were verified.
void countModules(const LinkedFile &file, model::Report &report);

} // namespace kernlink::rules
