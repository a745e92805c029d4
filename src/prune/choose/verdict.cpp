#include "prune/choose/verdict.h"

namespace kernlink::prune {

model::Report verdictOn(const model::File &file, rules::Question question) {
  std::set<model::Vendor> vendors;
  for (const model::Binary &binary : file.binaries)
    for (const model::Module &module : binary.modules)
      if (!module.images.empty())
        vendors.insert(module.images[0].target.vendor);
  const auto isForeign = [&](const gpus::Machine &machine) {
    return !vendors.contains(machine.gpu.vendor);
  };
  if (!llvm::all_of(question.machines, isForeign))
    std::erase_if(question.machines, isForeign);
  return rules::check(file, question);
}

} // namespace kernlink::prune
