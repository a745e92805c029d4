#pragma once

#include "inspect/rules/rules.h"

namespace kernlink::prune {

/// What `check` says of one file. A folder may hold libraries of both vendors, so the file is held
/// only to its own vendor's GPUs, if any of those is named.
model::Report verdictOn(const model::File &file, rules::Question question);

} // namespace kernlink::prune
