#pragma once

#include "device/cubin.h"
#include "device/hollow.h"

namespace kernlink::device {

/// Tells hollow kernels from real ones in one cubin, by their machine code (SASS).
class SassClassifier {
public:
  SassClassifier(const CubinTables &tables, uint32_t sm) : tables(tables), sm(sm) {}

  /// Sets the kernel's body and digest.
  void classify(model::Kernel &kernel, uint32_t section, const CodeHints &hints,
                model::NamePool &names);

private:
  class Walk;
  /// A section, and an offset in it.
  using Place = std::pair<uint32_t, uint64_t>;

  /// The symbol that a relocation puts there, or 0.
  uint32_t symbolAt(Place place);

  const CubinTables &tables;
  uint32_t sm;
  std::optional<llvm::DenseMap<Place, uint32_t>> relocatedSymbols;
};

} // namespace kernlink::device
