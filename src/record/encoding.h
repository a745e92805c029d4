// A record's bytes.
#pragma once

#include "record/record.h"
#include "support/byte_view.h"

namespace kernlink::record {

inline constexpr uint32_t kVersion = 1;

llvm::Expected<std::string> encode(const Record &record);

/// `bytesLeft` is what all the records of the file may still unpack to, and is reduced.
llvm::Expected<Record> decode(ByteView bytes, uint64_t &bytesLeft);

/// The part that `decode` finds compressed.
llvm::Expected<Record> decodeBody(llvm::StringRef body);

} // namespace kernlink::record
