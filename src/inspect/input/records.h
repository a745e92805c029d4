// The lists of files that pip, conda and dpkg keep for what they have installed.
#pragma once

#include "inspect/input/file_system.h"
#include "model/file_path.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kernlink::input {

bool isRecordFolder(llvm::StringRef path);

/// Whether a file of a package or image may be a record, or tell the loader anything.
bool mattersToLoading(llvm::StringRef path);

/// Visits each path that the records in that folder list. One that cannot be read lists none.
void readRecords(
    const FileSystem &files, const std::string &folder,
    llvm::function_ref<void(const model::Package &, llvm::StringRef top, llvm::StringRef path)>
        visit);

} // namespace kernlink::input
