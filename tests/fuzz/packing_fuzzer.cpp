// Fat binaries, bundles, compressed bundles and offload sections.
#include "fuzz.h"

namespace kernlink::fuzz {

void packingTarget(ByteView bytes) {
  model::NamePool names;
  if (const auto set = llvm::expectedToOptional(packing::split(bytes))) {
    require(set->size > 0 && set->size <= bytes.size());
    for (const device::Entry &entry : set->entries)
      device::read(entry, names, device::Depth::Tables);
  }
}

} // namespace kernlink::fuzz
