#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

/// Gives each kernel and variable its own name wherever C++ allows that, and a near one elsewhere.
void choosePublicNames(Interface &interface);

/// Whether generated code can declare `name` without hiding or redefining something that it uses.
bool isFreeName(llvm::StringRef name);

} // namespace kernlink::bind
