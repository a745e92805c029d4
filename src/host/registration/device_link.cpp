#include "host/registration/device_link.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::host {

/// nvcc lists them in .nvHRKE and five sections like it, for kernels, variables and constants.
std::optional<std::vector<model::Name>> namesUsedByHost(const Program &program,
                                                        model::NamePool &names) {
  std::optional<std::vector<model::Name>> patterns;
  for (const elf::Section &section : program.sections()) {
    if (!section.name.starts_with(".nvHR"))
      continue;
    if (!patterns)
      patterns.emplace();
    for (const llvm::StringRef pattern : llvm::split(section.bytes.text(), '\0'))
      if (!pattern.empty())
        patterns->push_back(names.intern(pattern));
  }
  return patterns;
}

model::DeviceLinkPart deviceLinkPart(const Program &program, model::NamePool &names) {
  model::DeviceLinkPart part;
  const elf::SymbolTable &symbols = program.symbols();
  for (uint64_t index = 1; program.isObject() && index < symbols.size(); ++index) {
    llvm::StringRef name = llvm::expectedToOptional(symbols.name(symbols[index])).value_or("");
    if (symbols[index].getBinding() == llvm::ELF::STB_LOCAL ||
        !name.consume_front(kLinkedRegistrar))
      continue;
    part.ids.push_back(names.intern(name));
    part.isOutput |= symbols.sectionIndex(index) != 0;
  }
  if (!part.ids.empty())
    part.usedNames = namesUsedByHost(program, names);
  return part;
}

} // namespace kernlink::host
