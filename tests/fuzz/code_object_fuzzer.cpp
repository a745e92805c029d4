#include "fuzz.h"

namespace kernlink::fuzz {

void codeObjectTarget(ByteView bytes) {
  readAs(model::ImageKind::CodeObject, {.vendor = model::Vendor::Amd, .processor = "gfx90a"},
         bytes);
}

} // namespace kernlink::fuzz
