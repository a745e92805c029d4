// In an object a section can take any size, and those behind it shift.
#include "prune/elf/layout.h"

namespace kernlink::prune {

llvm::Expected<Rope> layOutObject(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets,
                                  llvm::ArrayRef<Reference> references) {
  uint64_t unit = alignof(elf::SectionHeader); // Shifting by its multiples keeps all aligned.
  for (const elf::Section &section : file.sections)
    unit = std::max(unit, std::bit_floor(std::min(section.alignment, kSmallestPage)));

  std::map<size_t, Rope> contents;
  for (const StoredSet &set : sets)
    if (set.isChanged)
      contents[set.section];
  for (StoredSet &set : sets) {
    if (const auto section = contents.find(set.section); section != contents.end()) {
      section->second.padTo(llvm::alignTo(section->second.size(), set.alignment));
      set.newAddress = file.sections[set.section].address + section->second.size();
      section->second += set.contents;
    }
  }

  Splice splice(file.bytes);
  std::vector<elf::SectionHeader> sections = file.sectionHeaders;
  for (auto &[index, rope] : contents) {
    const uint64_t oldSize = std::exchange(sections[index].sh_size, rope.size());
    rope.padTo(rope.size() + (oldSize - rope.size()) % unit);
    splice.replace(sections[index].sh_offset, oldSize, rope);
  }
  retarget(file, references, sets, sections, splice);
  for (auto [index, section] : llvm::enumerate(sections)) {
    section.sh_offset = splice.shifted(section.sh_offset);
    splice.overwrite(file.header.e_shoff + index * sizeof section, section);
  }
  splice.overwrite(offsetof(elf::Header, e_shoff), splice.shifted(file.header.e_shoff));
  return splice.finish();
}

} // namespace kernlink::prune
