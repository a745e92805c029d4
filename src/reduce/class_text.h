// A layout → C++ that has it, without templates or headers.
#pragma once

#include "launcher/manifest/manifest.h"
#include "reduce/preprocessed.h"

#include <functional>
#include <optional>

namespace kernlink::reduce {

struct ClassStyle {
  /// Whether a member's class is written out too. If not, numbers of its size take its place.
  std::function<bool(const manifest::Layout &)> isKept;
  std::function<bool(const manifest::Member &)> hasNoUniqueAddress = nullptr;
  /// A constructor lets what follows a base or such a member use the padding at its end.
  bool hasConstructors = false;
};

/// The class at `index`, after those that it needs, and then a kernel that takes it. Gives none if
/// it has a part that we cannot write, such as a virtual function.
std::optional<std::vector<Line>> writeClassAndKernel(uint64_t index,
                                                     const std::vector<manifest::Layout> &layouts,
                                                     const ClassStyle &style);

} // namespace kernlink::reduce
