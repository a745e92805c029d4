// What the files of this folder offer each other. The rest of kernlink uses image.h.
#pragma once

#include "device/image.h"
#include "support/unread.h"

namespace kernlink::device {

// An image's own word for its target.
llvm::Expected<model::Target> cubinTarget(ByteView bytes);
llvm::Expected<model::Target> ptxTarget(ByteView bytes);
llvm::Expected<model::Target> codeObjectTarget(ByteView bytes);

bool isPtx(ByteView bytes);

/// Why ptxas refuses the text for its bytes alone, or nothing.
std::string refusedPtxBytes(llvm::StringRef text);

// Each adds the kernels, variables and version to `image`.
llvm::Error readCubin(ByteView bytes, Depth depth, model::NamePool &names, model::Image &image);
llvm::Error readPtx(ByteView bytes, Depth depth, model::NamePool &names, model::Image &image);
llvm::Error readCodeObject(ByteView bytes, model::NamePool &names, model::Image &image);

} // namespace kernlink::device
