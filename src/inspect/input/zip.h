#pragma once

#include "inspect/input/package.h"

namespace kernlink::input {

/// Unpacks the members of a zip file side by side. It gives one entry for each, in the order in
/// which they are stored.
Unpacked unpackZip(const Contents &zip, UnpackBudget &budget, const UnpackOptions &options);

} // namespace kernlink::input
