// How --compress stores an image.
#pragma once

#include "prune/choose/selection.h"

namespace kernlink::prune {

/// Sets the compression of `image` to the best that the named drivers read. Where no driver is
/// named, a cubin or PTX loses none of those that load it now. Bundles have one method only, and
/// the images of one all get the same answer.
void chooseCompression(model::Image &image, const Wishes &wishes);

} // namespace kernlink::prune
