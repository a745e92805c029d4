#include "prune/elf/host_file.h"
#include "formats/signatures.h"

#include "support/limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

/// Where the addresses of a Linux process end.
constexpr uint64_t kAddressSpaceBytes = uint64_t{1} << 47;

bool isLoadedAt(const HostFile &file, uint64_t offset, uint64_t address, uint64_t size) {
  return llvm::any_of(file.segments, [&](const elf::Segment &load) {
    const uint64_t at = offset - load.p_offset;
    return load.p_type == PT_LOAD && at <= load.p_filesz && size <= load.p_filesz - at &&
           address == load.p_vaddr + at;
  });
}

llvm::Error checkSegments(const HostFile &file) {
  if (file.segments.size() > kMaxPrunedSegments || file.sections.size() > SHN_LORESERVE / 2)
    return fail("it has more segments or sections than a linker makes");
  uint64_t end = 0;
  for (const auto [index, segment] : llvm::enumerate(file.segments)) {
    const uint64_t alignment = std::max<uint64_t>(segment.p_align, 1);
    if (segment.p_type == PT_LOAD) {
      if (!file.bytes.holds(segment.p_offset, segment.p_filesz) ||
          segment.p_filesz > segment.p_memsz || segment.p_vaddr < end ||
          (segment.p_vaddr | segment.p_memsz) >= kAddressSpaceBytes ||
          !std::has_single_bit(alignment) || alignment > kMaxSegmentAlignment ||
          (segment.p_vaddr - segment.p_offset) % kSmallestPage != 0)
        return fail("segment {0} cannot be loaded as it says", index);
      end = segment.p_vaddr + segment.p_memsz;
    } else if (llvm::is_contained({PT_DYNAMIC, PT_GNU_EH_FRAME}, segment.p_type) &&
               segment.p_filesz != 0 &&
               !isLoadedAt(file, segment.p_offset, segment.p_vaddr, segment.p_filesz)) {
      return fail("segment {0} is not loaded at its address", index);
    }
  }
  for (const auto [section, header] : llvm::zip(file.sections, file.sectionHeaders))
    if ((section.flags & SHF_ALLOC) && !section.bytes.empty() &&
        !isLoadedAt(file, header.sh_offset, section.address, section.size))
      return fail("section {0} is not loaded at its address", section.name);
  return llvm::Error::success();
}

} // namespace

llvm::Expected<HostFile> HostFile::open(ByteView bytes) {
  HostFile file{bytes};
  KL_TRY(file.sections, elf::sections(bytes));
  KL_TRY(file.sectionHeaders, elf::sectionHeaders(bytes));
  file.header = *elf::header(bytes);
  if (file.isObject()) {
    for (auto [section, header] : llvm::zip(file.sections, file.sectionHeaders))
      section.address = header.sh_offset;
    return file;
  }
  KL_TRY(file.segments, elf::segments(bytes));
  KL_CHECK(checkSegments(file));
  return file;
}

std::optional<uint64_t> HostFile::offsetOf(uint64_t address) const {
  if (isObject())
    return address;
  for (const elf::Segment &segment : segments)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return segment.p_offset + (address - segment.p_vaddr);
  return std::nullopt;
}

uint64_t HostFile::addressOf(uint64_t offset) const {
  for (const elf::Segment &segment : segments)
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
      return segment.p_vaddr + (offset - segment.p_offset);
  return 0;
}

bool HostFile::isImageSection(size_t index) const {
  const elf::Section &section = sections[index];
  return (section.flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS | SHF_MERGE)) == SHF_ALLOC &&
         section.type == SHT_PROGBITS && kernlink::isImageSection(section.name);
}

std::vector<StoredSet> storedSets(const HostFile &file, const model::Binary &binary) {
  std::vector<StoredSet> sets;
  for (const auto [index, section] : llvm::enumerate(file.sections)) {
    if (!file.isImageSection(index))
      continue;
    for (const model::Module &module : binary.modules) {
      const model::ByteRange range = module.location.range;
      const uint64_t at = range.offset - file.sectionHeaders[index].sh_offset;
      if (range.size == 0 || !section.bytes.holds(at, range.size))
        continue;
      const uint64_t alignment = llvm::MinAlign(std::max<uint64_t>(section.alignment, 1), at);
      sets.push_back({&module, index, section.address + at, std::min(alignment, kSmallestPage),
                      packing::Rope(ByteView(section.bytes.text().substr(at, range.size)))});
    }
  }
  std::ranges::sort(sets, {}, &StoredSet::address);
  return sets;
}

} // namespace kernlink::prune
