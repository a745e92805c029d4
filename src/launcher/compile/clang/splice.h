#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace kernlink::launcher {

/// The ELF object that the compiler would have written, had it been given `image` to embed and not
/// `placeholder`. Gives nothing unless the placeholder is absent, or is exactly one whole section.
std::optional<std::string> spliceImage(llvm::StringRef object, llvm::StringRef placeholder,
                                       llvm::StringRef image);

} // namespace kernlink::launcher
