// Who may do what with a file or folder: its owner, group, mode, ACLs, capabilities and other
// extended attributes.
#pragma once

#include <llvm/Support/Error.h>

namespace kernlink::prune {

/// Gives the open file `to` all that `from` has, or says what it may not have.
/// Anyone who can read a file can own a copy of it. So a copy may stay the user's, and then loses
/// the bits of its mode that would give another owner or group more than they had.
llvm::Error copyRights(int from, int to, bool isCopy);

} // namespace kernlink::prune
