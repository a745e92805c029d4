// How --compress stores an image.
#pragma once

#include "prune/choose/selection.h"

namespace kernlink::prune {

/// Whether an AMD GPU may have a ROCm that confuses compressed bundles, so that plain ones stay so.
bool mayMixUpBundles(const Wishes &wishes);

/// Sets the compression of `image` to the best that the named drivers read. Where no driver is
/// named, an image loses none of those that load it now. Bundles have one method only, and
/// the images of one all get the same answer.
void chooseCompression(model::Image &image, const Wishes &wishes);

} // namespace kernlink::prune
