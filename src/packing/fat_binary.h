// NVIDIA's fat binary, read and written.
#pragma once

#include "packing/image_set.h"
#include "packing/rope.h"

namespace kernlink::packing {

llvm::Expected<ImageSet> readFatBinary(ByteView bytes);

/// One entry, for a bare cubin or PTX. `compatibility` is a cubin's `.nv.compat`.
std::string writeFatBinaryEntry(const model::Image &image, llvm::StringRef contents,
                                llvm::StringRef compatibility);

/// `entries` stand back to back. Each is written as above, or is an image's range of another set.
std::string writeFatBinary(llvm::StringRef entries);

/// The same, under the header of `original`, which must have been read.
Rope rewriteFatBinary(ByteView original, const Rope &entries);

/// `entry`, an image's range of a set, with its payload stored by `method`. It is stored plain if
/// that is no larger.
llvm::Expected<std::string> recompressFatBinaryEntry(ByteView entry, model::Compression method);

/// The options that the driver is to compile the PTX in `entry` with.
llvm::Expected<llvm::StringRef> ptxOptions(ByteView entry);

} // namespace kernlink::packing
