#include "fuzz.h"

namespace kernlink::fuzz {

void ptxTarget(ByteView bytes) {
  readAs(model::ImageKind::Ptx, {.sm = 90, .isVirtual = true}, bytes);
}

} // namespace kernlink::fuzz
