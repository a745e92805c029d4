// Clang's offload bundle, read and written.
#pragma once

#include "formats/signatures.h"
#include "packing/image_set.h"
#include "packing/rope.h"

namespace kernlink::packing {

llvm::Expected<ImageSet> readBundle(ByteView bytes);
llvm::Expected<ImageSet> readCompressedBundle(ByteView bytes);

/// How many bytes the compressed bundle at the start of `bytes` takes, without decompressing it.
llvm::Expected<uint64_t> compressedBundleSize(ByteView bytes);

/// The entry that a bundle holds under `id`, or nothing for the host's. Objects built with
/// -fgpu-rdc keep each in a section named kBundleMagic + id.
llvm::Expected<std::optional<device::Entry>> bundleEntry(llvm::StringRef id, ByteView payload);

struct CodeObject {
  model::Target target;
  std::string contents;
};

std::string writeBundle(llvm::ArrayRef<CodeObject> objects);

/// The plain `bundle` with only the host's entry and the images of these indices.
llvm::Expected<Rope> bundleWithOnly(ByteView bundle, llvm::ArrayRef<size_t> images);

/// `method` is zstd or zlib, and `version` is from 1 to 3.
llvm::Expected<std::string> compressBundle(llvm::StringRef bundle, model::Compression method,
                                           uint16_t version);

} // namespace kernlink::packing
