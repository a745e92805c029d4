#include "fuzz.h"

#include "inspect/scan/image_sets.h"

namespace kernlink::fuzz {

void ptxTarget(ByteView bytes) {
  readAs(model::ImageKind::Ptx, {.sm = 90, .isVirtual = true}, bytes);
  scan::findImageSets({.name = ".rodata", .bytes = bytes},
                      [&](uint64_t at, llvm::Expected<packing::ImageSet> set) {
                        require(!set || bytes.holds(at, set->size));
                        llvm::consumeError(set.takeError());
                      });
}

} // namespace kernlink::fuzz
