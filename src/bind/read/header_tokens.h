// The user's headers as tokens, roughly as a host compiler would see them. Macros are not expanded.
#pragma once

#include "bind/options.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace kernlink::bind {

struct HeaderTokens {
  std::vector<std::string> code = {}; ///< Every literal is the token `"`.
  std::vector<std::string> inMacros = {};
  bool isIncomplete = false; ///< An include was not found, or a macro pastes names together.
};

/// Follows the includes that are found beside the including file, and leaves out what only a GPU
/// compiler would see.
llvm::Expected<HeaderTokens> readHeaderTokens(llvm::ArrayRef<std::string> paths, Language language);

} // namespace kernlink::bind
