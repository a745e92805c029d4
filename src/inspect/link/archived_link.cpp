#include "inspect/link/archived_link.h"

#include <llvm/ADT/STLExtras.h>

#include <unordered_map>

namespace kernlink::rules {
namespace {

void addInput(const model::Binary &input, ArchivedLink &link) {
  link.inputs.push_back(&input);
  model::Module &joined = *link.module;
  llvm::append_range(joined.kernels, input.modules[0].kernels);
  llvm::append_range(joined.variables, input.modules[0].variables);
  if (input.deviceLink.usedNames) {
    if (!joined.usedNames)
      joined.usedNames.emplace();
    llvm::append_range(*joined.usedNames, *input.deviceLink.usedNames);
  }
}

} // namespace

std::vector<ArchivedLink> archivedLinksOf(const model::File &file) {
  std::unordered_map<model::Name, const model::Binary *> inputs;
  for (const model::Binary &binary : file.binaries)
    if (!binary.deviceLink.isOutput && binary.deviceLink.ids.size() == 1 &&
        binary.modules.size() == 1)
      inputs.try_emplace(binary.deviceLink.ids[0], &binary);
  std::vector<ArchivedLink> links;
  for (const model::Binary &binary : file.binaries) {
    if (inputs.empty() || !binary.deviceLink.isOutput || binary.modules.size() != 1)
      continue;
    ArchivedLink link{&binary, std::make_shared<model::Module>(binary.modules[0])};
    link.module->loading = model::Loading::Registered;
    link.module->isDeviceLinked = true;
    for (const model::Name id : binary.deviceLink.ids)
      if (const auto input = inputs.extract(id))
        addInput(*input.mapped(), link);
    if (!link.inputs.empty())
      links.push_back(std::move(link));
  }
  return links;
}

} // namespace kernlink::rules
