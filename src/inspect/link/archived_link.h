#pragma once

#include "model/binary.h"

#include <memory>

namespace kernlink::rules {

/// A device link's object in an archive, joined with the inputs beside it as linking will join
/// them.
struct ArchivedLink {
  const model::Binary *output;
  /// The output's images, with the registrations of all inputs.
  std::shared_ptr<model::Module> module;
  std::vector<const model::Binary *> inputs = {};
};

std::vector<ArchivedLink> archivedLinksOf(const model::File &file);

} // namespace kernlink::rules
