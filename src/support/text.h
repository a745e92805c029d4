// Text for people. Anything that came from an input passes through `printable` on its way out.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>

namespace kernlink {

/// `text` with control characters, direction marks and invalid UTF-8 written as \xNN.
std::string printable(llvm::StringRef text);

/// `text`, with its middle replaced by "..." if it is longer than `limit`.
std::string shortened(llvm::StringRef text, size_t limit);

/// Whether all of `text` matches `pattern`, in which `*` stands for any text and `?` for one byte.
bool matchesWildcards(llvm::StringRef pattern, llvm::StringRef text);

/// The same for what users give --exclude and --kernel. It may also be meant as in a shell, with
/// `[a-z]` and backslashes.
bool matchesPattern(const std::string &pattern, llvm::StringRef text);

/// "1 kernel", "21,614 kernels".
std::string counted(uint64_t count, llvm::StringRef noun);

/// "21,614".
std::string grouped(uint64_t number);

/// "980 B", "12.3 MiB".
std::string byteSize(uint64_t bytes);

/// Writes "kernlink: error: `message`" to standard error, as printable text.
void printError(llvm::StringRef message);

/// Prints the error, if that is what `result` is.
int exitCodeOf(llvm::Expected<int> result);

} // namespace kernlink
