#pragma once

#include "packing/image_set.h"

#include <cstdlib>

namespace kernlink::fuzz {

void bindTarget(ByteView bytes);
void codeObjectTarget(ByteView bytes);
void cubinTarget(ByteView bytes);
void hostTarget(ByteView bytes);
void inputTarget(ByteView bytes);
void kpackTarget(ByteView bytes);
void loadingTarget(ByteView bytes);
void packingTarget(ByteView bytes);
void pruneTarget(ByteView bytes);
void ptxTarget(ByteView bytes);
void recordTarget(ByteView bytes);
void sourceTarget(ByteView bytes);
void textTarget(ByteView bytes);

inline void require(bool holds) {
  if (!holds)
    std::abort();
}

/// Reads the bytes as an image of one kind, both as a container would declare it and bare.
inline void readAs(model::ImageKind kind, const model::Target &target, ByteView bytes) {
  model::NamePool names;
  const model::Image image =
      device::read({.declared = {.kind = kind, .target = target}, .payload = bytes}, names);
  require(!image.unread || (image.kernels.empty() && image.variables.empty()));
  llvm::consumeError(packing::split(bytes).takeError());
}

} // namespace kernlink::fuzz
