// Gives outputs their names. A file is only ever replaced whole, by a rename, so no other link to
// the old one sees a change.
#pragma once

#include "prune/packages/paths.h"
#include "prune/temporary_file.h"

namespace kernlink::prune {

/// Makes the folders and symbolic links that the outputs stand among.
llvm::Error prepareFolders(const Routes &routes);
/// Gives those folders their modes, which may forbid writing.
llvm::Error finishFolders(const Routes &routes);

/// With the input's mode, and its owner if we may. If it takes the place of the only copy, it
/// reaches the disk first.
llvm::Error publish(TemporaryFile file, const Route &route, bool replacesInput);

/// The input as it is, with its time too: Python compares that with its compiled files.
llvm::Error publishCopy(const MappedFile &input, const Route &route);

} // namespace kernlink::prune
