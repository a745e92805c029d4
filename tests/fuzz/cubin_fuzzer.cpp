#include "fuzz.h"

#include <lz4.h>

namespace kernlink::fuzz {

void cubinTarget(ByteView bytes) {
  const model::Target target{.sm = bytes.size() % 4 == 1 ? 60U : 90U};
  readAs(model::ImageKind::Cubin, target, bytes);

  // Only a compressed cubin with a long tail is read from its start alone.
  std::string padded = bytes.text().str();
  padded.resize(bytes.size() + 32768);
  std::string packed(LZ4_compressBound(static_cast<int>(padded.size())), '\0');
  packed.resize(LZ4_compress_default(padded.data(), packed.data(), static_cast<int>(padded.size()),
                                     static_cast<int>(packed.size())));
  model::NamePool names;
  device::read(
      {{.kind = model::ImageKind::Cubin, .target = target, .compression = model::Compression::Lz4},
       ByteView(packed),
       padded.size()},
      names, device::Depth::Tables);
}

} // namespace kernlink::fuzz
