// LLVM's JSON reader, for text that we do not trust. A value of another type reads as empty.
#pragma once

#include <llvm/Support/JSON.h>

namespace kernlink {

llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text);

const llvm::json::Value &field(const llvm::json::Value &value, llvm::StringRef key);
llvm::StringRef textOf(const llvm::json::Value &value);
llvm::ArrayRef<llvm::json::Value> itemsOf(const llvm::json::Value &value);

} // namespace kernlink
