// Types that need no `--header`, because the runtime or the standard library declares them.
#pragma once

#include "model/target.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::bind {

bool isLibraryType(llvm::StringRef name);

/// The header that declares a library type. Empty if the runtime's main header does.
llvm::StringRef headerOfLibraryType(llvm::StringRef name, model::Vendor vendor);

} // namespace kernlink::bind
