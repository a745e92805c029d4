// The GPUs that the name of a kernel or of a source file speaks of.
#pragma once

#include "model/target.h"

#include <llvm/ADT/StringRef.h>

#include <bitset>

namespace kernlink::gpus {

class NamedGpus {
public:
  /// Takes in each word such as sm80, Sm90, sm_8x, cutlass_75, ampere or gfx942.
  void read(llvm::StringRef name);

  bool empty() const { return !hasWord; }
  /// Whether each of the words speaks of this GPU.
  bool allName(const model::Target &gpu) const;

private:
  bool hasWord = false;
  std::bitset<128> common = ~std::bitset<128>(); ///< By the rows of the two tables of GPUs.
};

} // namespace kernlink::gpus
