// Writes down a `Placement`: the contents of the image sections, then both tables of headers.
#include "prune/elf/layout.h"

#include "formats/signatures.h"
#include "prune/elf/placement.h"

#include <set>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

Rope zeros(uint64_t size) {
  Rope rope;
  rope.padTo(size);
  return rope;
}

template <class Record> Rope tableOf(const std::vector<Record> &records) {
  std::string bytes;
  for (const Record &record : records)
    bytes += bytesOf(record);
  return Rope(std::move(bytes));
}

class LinkedWriter {
public:
  LinkedWriter(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets, Placement placement)
      : file(file), sets(sets), placement(std::move(placement)), splice(file.bytes),
        sections(file.sectionHeaders), segments(this->placement.segments),
        hasSpacer(needsSpacer(file, this->placement.block)) {}

  llvm::Expected<Rope> write(llvm::ArrayRef<Reference> references) {
    KL_CHECK(dropSectionTable());
    cutGaps();
    const uint64_t bodyBytes = splice.shifted(file.bytes.size());
    for (elf::SectionHeader &section : sections)
      section.sh_offset = splice.shifted(section.sh_offset);
    for (elf::Segment &segment : segments) {
      segment.p_offset = splice.shifted(segment.p_offset);
      if (segment.p_type == PT_LOAD && segment.p_align != 0)
        segment.p_align = llvm::MinAlign(segment.p_align, segment.p_vaddr - segment.p_offset);
    }

    if (!placement.evicted.empty())
      addLastSegment(bodyBytes);
    describeImageSections();
    describeBlock();
    retarget(file, references, sets, sections, splice);
    followMovedSections();
    retargetDynamicEntries(file, placement.block, placement.blockAddress, splice);

    KL_TRY(const Rope block, splice.take(placement.block.offset, placement.block.size));
    std::map<uint64_t, Rope> appended = fill(block);
    uint64_t end =
        appended.empty() ? bodyBytes : appended.rbegin()->first + appended.rbegin()->second.size();
    if (hasSpacer) {
      const Rope &names = appended[end] = addSpacer(end);
      end += names.size();
    }
    const uint64_t tableOffset = llvm::alignTo(end, alignof(elf::SectionHeader));
    appended[tableOffset] = tableOf(sections);
    writeHeaders(tableOffset);

    KL_TRY(Rope output, splice.finish());
    for (const auto &[offset, contents] : appended) {
      output.padTo(offset);
      output += contents;
    }
    return output;
  }

private:
  /// The table may grow, so a new one goes at the very end.
  llvm::Error dropSectionTable() {
    uint64_t end = 0;
    for (const auto [section, header] : llvm::zip(file.sections, file.sectionHeaders))
      if (!section.bytes.empty())
        end = std::max(end, header.sh_offset + header.sh_size);
    for (const elf::Segment &segment : file.segments)
      if (segment.p_type == PT_LOAD)
        end = std::max(end, segment.p_offset + segment.p_filesz);
    const uint64_t table = file.header.e_shoff;
    const ByteView behind =
        file.bytes.from(std::max(end, table + sections.size() * sizeof(elf::SectionHeader)));
    if (!behind.text().ltrim('\0').empty())
      return fail("something is appended to it, such as a signature, and may depend on its layout");
    if (table >= end)
      splice.replace(table, file.bytes.size() - table, {});
    return llvm::Error::success();
  }

  void cutGaps() {
    for (const Gap &gap : placement.gaps)
      splice.replace(file.offsetOf(gap.section, gap.end - gap.cut), gap.cut, {});
  }

  void addLastSegment(uint64_t bodyBytes) {
    const auto last = llvm::find_if(llvm::reverse(segments), [](const elf::Segment &segment) {
      return segment.p_type == PT_LOAD;
    });
    const uint64_t offset = llvm::alignTo(bodyBytes, kSmallestPage);
    const uint64_t address =
        llvm::alignTo(std::max(last->p_vaddr + last->p_memsz, endOfGaps()), placement.unit) +
        offset % placement.unit;
    uint64_t end = address;
    for (StoredSet *set : placement.evicted) {
      set->newAddress = llvm::alignTo(end, set->alignment);
      end = set->newAddress + set->contents.size();
    }
    if (placement.block.size != 0) {
      placement.blockAddress = placement.block.placeFrom(end);
      end = placement.blockAddress + placement.block.size;
    }
    lastSegment = {PT_LOAD, PF_R,          offset,        address,
                   address, end - address, end - address, placement.unit};
    segments.insert(last.base(), *lastSegment);
  }

  uint64_t endOfGaps() const {
    uint64_t end = 0;
    for (const Gap &gap : placement.gaps)
      end = std::max(end, gap.end);
    return end;
  }

  bool isAppended(uint64_t address) const { return lastSegment && address >= lastSegment->p_vaddr; }

  uint64_t newOffset(size_t section, uint64_t address) const {
    return isAppended(address) ? lastSegment->p_offset + (address - lastSegment->p_vaddr)
                               : splice.shifted(file.offsetOf(section, address));
  }

  /// The sets of the sections that change, by their new addresses.
  std::vector<StoredSet *> placedSets() const {
    std::set<size_t> changed;
    for (const StoredSet &set : sets)
      if (set.isChanged)
        changed.insert(set.section);
    std::vector<StoredSet *> placed;
    for (StoredSet &set : sets)
      if (changed.contains(set.section))
        placed.push_back(&set);
    std::ranges::sort(placed, {}, &StoredSet::newAddress);
    return placed;
  }

  /// A section cannot span a hole, so the sets behind one get another of the same name.
  void describeImageSections() {
    std::set<size_t> described;
    const StoredSet *previous = nullptr;
    for (StoredSet *set : placedSets()) {
      const uint64_t offset = newOffset(set->section, set->newAddress);
      if (previous && previous->section == set->section &&
          isAppended(previous->newAddress) == isAppended(set->newAddress) &&
          offset - sections[previous->newSection].sh_offset ==
              set->newAddress - sections[previous->newSection].sh_addr) {
        set->newSection = previous->newSection;
      } else {
        if (!described.insert(set->section).second) {
          set->newSection = sections.size();
          sections.push_back(file.sectionHeaders[set->section]);
        }
        elf::SectionHeader &section = sections[set->newSection];
        section.sh_addr = set->newAddress;
        section.sh_offset = offset;
        section.sh_addralign =
            llvm::MinAlign(std::max<uint64_t>(section.sh_addralign, 1), set->newAddress);
      }
      elf::SectionHeader &section = sections[set->newSection];
      section.sh_size = set->newAddress + set->contents.size() - section.sh_addr;
      previous = set;
    }
  }

  void describeBlock() {
    const Block &block = placement.block;
    if (block.size == 0)
      return;
    const uint64_t offset = newOffset(placement.blockSection, placement.blockAddress);
    for (const size_t index : block.sections) {
      const uint64_t at = file.sectionHeaders[index].sh_offset - block.offset;
      sections[index].sh_addr = placement.blockAddress + at;
      sections[index].sh_offset = offset + at;
    }
    for (elf::Segment &segment : segments) {
      const uint64_t at = segment.p_vaddr - block.address;
      if (segment.p_type != PT_LOAD && segment.p_filesz != 0 && at < block.size) {
        segment.p_vaddr = segment.p_paddr = placement.blockAddress + at;
        segment.p_offset = offset + at;
      }
    }
  }

  /// The symbols in the block, and those that stand for a whole image section.
  void followMovedSections() {
    for (const auto [table, header] : llvm::zip(file.sections, file.sectionHeaders)) {
      if (table.type != SHT_SYMTAB && table.type != SHT_DYNSYM)
        continue;
      for (uint64_t at = 0; table.bytes.holds(at, sizeof(elf::Symbol)); at += sizeof(elf::Symbol)) {
        auto symbol = table.bytes.readOr(at, elf::Symbol{});
        const size_t index = symbol.st_shndx;
        if (index >= file.sections.size() ||
            sections[index].sh_addr == file.sections[index].address ||
            (file.isImageSection(index) && symbol.getType() != STT_SECTION))
          continue;
        symbol.st_value += sections[index].sh_addr - file.sections[index].address;
        if (hasSpacer && index == kFirstSection)
          symbol.st_shndx = sections.size();
        splice.overwrite(header.sh_offset + at, symbol);
      }
    }
  }

  /// The first section becomes the last. Gives the new table of names, which goes to `namesOffset`.
  Rope addSpacer(uint64_t namesOffset) {
    const bool isNote = file.header.e_type == ET_DYN;
    const std::string name =
        format("{0}{1}", isNote ? kNoteSpacerPrefix : kDataSpacerPrefix, sections.size()) + '\0';
    for (elf::SectionHeader &section : sections) {
      if (section.sh_link == kFirstSection)
        section.sh_link = sections.size();
      if (section.sh_type == SHT_RELA && section.sh_info == kFirstSection)
        section.sh_info = sections.size();
    }
    Rope names(file.sections[file.header.e_shstrndx].bytes);
    const uint64_t offset = file.header.e_phoff + segments.size() * sizeof(elf::Segment);
    const elf::SectionHeader spacer{.sh_name = static_cast<uint32_t>(names.size()),
                                    .sh_type = isNote ? SHT_NOTE : SHT_PROGBITS,
                                    .sh_flags = SHF_ALLOC,
                                    .sh_addr =
                                        placement.block.address + (offset - placement.block.offset),
                                    .sh_offset = splice.shifted(offset),
                                    .sh_size = sizeof(Elf64_Nhdr),
                                    .sh_link = 0,
                                    .sh_info = 0,
                                    .sh_addralign = alignof(Elf64_Nhdr),
                                    .sh_entsize = 0};
    names += Rope(name);
    sections[file.header.e_shstrndx].sh_offset = namesOffset;
    sections[file.header.e_shstrndx].sh_size = names.size();
    sections.push_back(std::exchange(sections[kFirstSection], spacer));
    return names;
  }

  /// Puts the sets and the block in place, and clears the rest of their sections. Gives what
  /// belongs behind the input's end, by its offset in the output.
  std::map<uint64_t, Rope> fill(const Rope &block) {
    std::map<uint64_t, Rope> appended;
    std::map<size_t, std::map<uint64_t, Rope>> inside;
    const auto put = [&](size_t section, uint64_t address, const Rope &contents) {
      (isAppended(address) ? appended[newOffset(section, address)] : inside[section][address]) =
          contents;
    };
    for (const StoredSet *set : placedSets()) {
      inside[set->section];
      put(set->section, set->newAddress, set->contents);
    }
    if (block.size() != 0)
      put(placement.blockSection, placement.blockAddress, block);

    for (const auto &[section, items] : inside) {
      uint64_t at = file.sections[section].address;
      const auto clearTo = [&](uint64_t end) {
        for (const Gap &gap : placement.gaps)
          if (gap.cut != 0 && gap.begin == at)
            end = gap.end - gap.cut;
        if (end > at)
          splice.replace(file.offsetOf(section, at), end - at, zeros(end - at));
      };
      for (const auto &[address, contents] : items) {
        clearTo(address);
        splice.replace(file.offsetOf(section, address), contents.size(), contents);
        at = address + contents.size();
      }
      clearTo(file.sections[section].address + file.sections[section].size);
    }
    return appended;
  }

  void writeHeaders(uint64_t sectionTableOffset) {
    for (elf::Segment &segment : segments)
      if (segment.p_type == PT_PHDR)
        segment.p_filesz = segment.p_memsz = segments.size() * sizeof segment;
    elf::Header header = file.header;
    header.e_phnum = segments.size();
    header.e_shnum = sections.size();
    header.e_shoff = sectionTableOffset;
    header.e_phoff = splice.shifted(header.e_phoff);
    splice.overwrite(0, header);

    Rope table = tableOf(segments);
    table.padTo(file.segments.size() * sizeof(elf::Segment));
    if (placement.block.size != 0)
      table.padTo(placement.block.offset + placement.block.size - file.header.e_phoff);
    splice.replace(file.header.e_phoff, table.size(), table);
  }

  const HostFile &file;
  llvm::MutableArrayRef<StoredSet> sets;
  Placement placement;
  Splice splice;
  std::vector<elf::SectionHeader> sections;
  std::vector<elf::Segment> segments;
  bool hasSpacer;
  std::optional<elf::Segment> lastSegment;
};

} // namespace

llvm::Expected<LinkedOutput> layOutLinked(const HostFile &file,
                                          llvm::MutableArrayRef<StoredSet> sets,
                                          llvm::ArrayRef<Reference> references) {
  KL_TRY(const Placement placement, place(file, sets));
  uint64_t paddingBytes = 0;
  for (const Gap &gap : placement.gaps)
    paddingBytes += gap.end - gap.begin - gap.cut;
  KL_TRY(Rope contents, LinkedWriter(file, sets, placement).write(references));
  return LinkedOutput{std::move(contents), paddingBytes};
}

} // namespace kernlink::prune
