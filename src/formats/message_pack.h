#pragma once

#include "support/byte_view.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/BinaryFormat/MsgPackReader.h>

#include <optional>

namespace kernlink {

/// Walks MessagePack without building a tree: msgpack::Document aborts on keys it cannot order.
class MessageCursor {
public:
  explicit MessageCursor(ByteView bytes) : reader(bytes.text()) {}

  /// `visit` is given each key, and must read or skip its value.
  llvm::Error map(llvm::function_ref<llvm::Error(llvm::StringRef)> visit);
  llvm::Error array(llvm::function_ref<llvm::Error()> visit);
  llvm::Error read(llvm::StringRef &text);
  llvm::Error read(uint64_t &number);
  /// A larger number becomes INT32_MAX.
  llvm::Error read(uint32_t &number);
  llvm::Error skip();

private:
  llvm::Expected<llvm::msgpack::Object> next(std::optional<llvm::msgpack::Type> expected = {});

  llvm::msgpack::Reader reader;
};

} // namespace kernlink
