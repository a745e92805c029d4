#include "host/launches/host_code.h"

#include "host/machine/callees.h"

namespace kernlink::host {

void HostCode::findReferences(const std::set<uint64_t> &targets,
                              InstructionSet::ReferenceVisitor visit) const {
  if (targets.empty())
    return;
  const std::map<uint64_t, uint64_t> ways = waysTo(program, instructions, targets);
  AddressSet addresses;
  // A linked file reaches an import only through its tables.
  for (const uint64_t way : llvm::make_first_range(ways))
    if (program.isObject() || !program.importAt(way))
      addresses.insert(way);
  for (const Program::Region &region : program.regions())
    if (region.isCode() && !region.section->name.contains("plt"))
      instructions.findReferences(
          region.bytes, region.address, addresses,
          [&](uint64_t place, uint64_t way) { visit(place, ways.at(way)); });
}

} // namespace kernlink::host
