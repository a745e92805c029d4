#include "prune/elf/header_room.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

/// Older releases of patchelf move the note of properties, and leave its header behind.
bool isStale(const HostFile &file, const elf::Segment &segment) {
  return segment.p_type == PT_GNU_PROPERTY &&
         llvm::none_of(file.sectionHeaders, [&](const elf::SectionHeader &section) {
           return section.sh_type == SHT_NOTE && section.sh_offset == segment.p_offset;
         });
}

/// patchelf may add a header for each note and two more. It finds what is in their way only if the
/// sections are listed in the order of the file, which ours no longer are, and else overwrites it.
size_t headersForPatchelf(const HostFile &file) {
  if (!elf::findSection(file.sections, SHT_DYNAMIC))
    return 0;
  return std::ranges::count(file.sections, SHT_NOTE, &elf::Section::type) + 2;
}

/// Whether only the program headers and the dynamic section lead to it. Other notes,
/// such as Crashpad's, hold distances to data.
bool canMove(const elf::Section &section) {
  return (section.flags & SHF_ALLOC) && section.alignment <= kSmallestPage &&
         (llvm::is_contained({SHT_HASH, SHT_GNU_HASH, SHT_DYNSYM, SHT_STRTAB, SHT_GNU_versym,
                              SHT_GNU_verdef, SHT_GNU_verneed},
                             section.type) ||
          llvm::is_contained({".interp", ".note.ABI-tag", ".note.gnu.build-id",
                              ".note.gnu.property", ".note.go.buildid", ".note.package"},
                             section.name) ||
          section.name.starts_with(kNoteSpacerPrefix) ||
          section.name.starts_with(kDataSpacerPrefix));
}

/// Whether a dynamic entry holds the address of such a section.
bool isTableTag(int64_t tag) {
  return llvm::is_contained(
      {DT_HASH, DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM, DT_VERDEF, DT_VERNEED}, tag);
}

} // namespace

std::optional<Block> blockBehindHeaders(const HostFile &file, size_t count) {
  if (count == 0)
    return Block{};
  const uint64_t tableEnd = file.header.e_phoff + file.segments.size() * sizeof(elf::Segment);
  uint64_t begin = UINT64_MAX;
  uint64_t end = tableEnd + (count + headersForPatchelf(file)) * sizeof(elf::Segment);
  const auto takeIn = [&](uint64_t offset, uint64_t size) {
    if (size == 0 || !file.bytes.holds(offset, size) || offset >= end || offset + size <= tableEnd)
      return false;
    begin = std::min(begin, offset);
    end = std::max(end, offset + size);
    return true;
  };

  // A segment of notes moves whole, and so takes more sections along.
  Block block;
  for (uint64_t previousEnd = 0; std::exchange(previousEnd, end) != end;) {
    block.sections.clear();
    for (const auto [index, section] : llvm::enumerate(file.sections)) {
      if (!takeIn(file.sectionHeaders[index].sh_offset, section.bytes.size()))
        continue;
      if (!canMove(section))
        return std::nullopt;
      block.sections.push_back(index);
      block.alignment = std::max(block.alignment, std::bit_floor(section.alignment));
    }
    for (const elf::Segment &segment : file.segments)
      if (segment.p_type != PT_LOAD && segment.p_type != PT_PHDR && !isStale(file, segment) &&
          takeIn(segment.p_offset, segment.p_filesz) &&
          !llvm::is_contained({PT_INTERP, PT_NOTE, PT_GNU_PROPERTY}, segment.p_type))
        return std::nullopt;
  }

  const auto home = llvm::find_if(file.segments, [&](const elf::Segment &load) {
    return load.p_type == PT_LOAD && load.p_offset <= file.header.e_phoff &&
           end <= load.p_offset + load.p_filesz;
  });
  if (home == file.segments.end() || begin < tableEnd)
    return std::nullopt;
  if (begin == UINT64_MAX)
    return Block{};
  block.offset = begin;
  block.address = home->p_vaddr + (begin - home->p_offset);
  block.size = end - begin;
  return block;
}

bool needsSpacer(const HostFile &file, const Block &block) {
  return headersForPatchelf(file) != 0 && llvm::is_contained(block.sections, kFirstSection) &&
         file.header.e_shstrndx < file.sections.size();
}

void retargetDynamicEntries(const HostFile &file, const Block &block, uint64_t newAddress,
                            Splice &splice) {
  for (const elf::Segment &segment : file.segments) {
    for (uint64_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz;
         at += sizeof(Elf64_Dyn)) {
      auto entry = file.bytes.readOr(segment.p_offset + at, Elf64_Dyn{});
      if (isTableTag(entry.d_tag) && entry.d_un.d_ptr - block.address < block.size) {
        entry.d_un.d_ptr += newAddress - block.address;
        splice.overwrite(segment.p_offset + at, entry);
      }
    }
  }
}

} // namespace kernlink::prune
