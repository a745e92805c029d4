#include "prune/elf/same_host.h"

#include "formats/signatures.h"
#include "host/registration/runtime.h"
#include "support/limits.h"

#include <mutex>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

/// Tables with addresses in them are compared by what they mean.
bool mustKeepBytes(const HostFile &file, size_t index) {
  const elf::Section &section = file.sections[index];
  return (section.flags & SHF_ALLOC) && !file.isImageSection(index) &&
         !llvm::is_contained({SHT_RELA, SHT_DYNSYM, SHT_DYNAMIC}, section.type);
}

llvm::Error compareSectionTables(const HostFile &before, const HostFile &after) {
  if (after.sections.size() < before.sections.size())
    return fail("it lost a section");
  for (const auto [index, old] : llvm::enumerate(before.sections)) {
    const elf::Section &now = after.sections[index];
    // Only the addend of a relocation may change, and that is compared by what it leads to.
    for (uint64_t at = 0; old.type == SHT_RELA && at < old.bytes.size();
         at += sizeof(elf::Relocation))
      if (const size_t size = offsetof(elf::Relocation, r_addend);
          old.bytes.text().substr(at, size) != now.bytes.text().substr(at, size))
        return fail("a relocation in {0} changed", old.name);
    const bool keepsSize = index == before.header.e_shstrndx
                               ? now.bytes.startsWith(old.bytes.text())
                               : old.bytes.size() == now.bytes.size();
    if (old.name != now.name || old.type != now.type || old.flags != now.flags ||
        (!before.isImageSection(index) && !keepsSize))
      return fail("section {0} changed its kind or its size", old.name);
  }
  return llvm::Error::success();
}

/// Gives the first section its number back, if a new spacer has taken it.
HostFile numberedAs(const HostFile &before, HostFile after) {
  constexpr size_t kFirst = 1;
  if (before.sections.size() > kFirst && after.sections.size() > before.sections.size() &&
      after.sections[kFirst].name != before.sections[kFirst].name) {
    std::swap(after.sections[kFirst], after.sections.back());
    std::swap(after.sectionHeaders[kFirst], after.sectionHeaders.back());
  }
  return after;
}

/// The rights with which the loader maps the byte at `address`.
uint32_t rightsAt(const HostFile &file, uint64_t address) {
  for (const elf::Segment &segment : file.segments)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
      return segment.p_flags;
  return 0;
}

llvm::Error compareRights(const HostFile &before, const HostFile &after) {
  for (const auto [index, section] : llvm::enumerate(before.sections)) {
    if ((section.flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC || section.size == 0 ||
        before.isImageSection(index))
      continue;
    const uint64_t address = after.sections[index].address;
    // The loader only reads the tables that move.
    const uint32_t needed = address == section.address ? UINT32_MAX : uint32_t{PF_R};
    for (const uint64_t at : {uint64_t{0}, section.size - 1})
      if ((rightsAt(before, section.address + at) ^ rightsAt(after, address + at)) & needed)
        return fail("section {0} is loaded with other rights", section.name);
  }
  return llvm::Error::success();
}

/// From the ELF specification and its GNU extensions.
bool holdsAddress(const Elf64_Dyn &entry) {
  return entry.d_tag == DT_GNU_HASH ||
         llvm::is_contained({DT_PLTGOT, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_INIT, DT_FINI,
                             DT_REL, DT_JMPREL, DT_INIT_ARRAY, DT_FINI_ARRAY, DT_PREINIT_ARRAY,
                             DT_RELR, DT_TLSDESC_PLT, DT_TLSDESC_GOT, DT_VERSYM, DT_VERDEF,
                             DT_VERNEED},
                            entry.d_tag);
}

std::vector<Elf64_Dyn> dynamicEntries(const HostFile &file) {
  std::vector<Elf64_Dyn> entries;
  for (const elf::Segment &segment : file.segments)
    for (uint64_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz;
         at += sizeof(Elf64_Dyn))
      entries.push_back(file.bytes.readOr(segment.p_offset + at, Elf64_Dyn{}));
  return entries;
}

/// Whether its bytes mean the same at any address, and the loader's own tables lead to it.
bool isRelocatable(const HostFile &file, const elf::Section &section) {
  if (section.flags & (SHF_WRITE | SHF_EXECINSTR))
    return false;
  if (section.bytes.text().ltrim('\0').empty() && section.name.contains(".spacer."))
    return true;
  if (section.type == SHT_NOTE) {
    const llvm::StringRef owner = section.bytes.from(sizeof(Elf64_Nhdr)).text().split('\0').first;
    return llvm::is_contained({"GNU", "Go", "FDO"}, owner);
  }
  return llvm::any_of(file.segments,
                      [&](const elf::Segment &segment) {
                        return segment.p_type == PT_INTERP && segment.p_vaddr == section.address;
                      }) ||
         llvm::any_of(dynamicEntries(file), [&](const Elf64_Dyn &entry) {
           return holdsAddress(entry) && entry.d_un.d_ptr == section.address;
         });
}

class LinkedComparison {
public:
  LinkedComparison(const HostFile &before, const HostFile &after, const host::Program &old,
                   const host::Program &now)
      : before(before), after(after), old(old), now(now) {}

  /// Call first. Sees which sections have moved, and whether they could.
  llvm::Error findMovedSections() {
    for (const auto [index, section] : llvm::enumerate(before.sections)) {
      const uint64_t address = after.sections[index].address;
      if (address == section.address || before.isImageSection(index))
        continue;
      if (!isRelocatable(before, section) ||
          address % std::max<uint64_t>(section.alignment, 1) != 0)
        return fail("section {0} moved", section.name);
      movedSections.push_back(index);
    }
    return llvm::Error::success();
  }

  llvm::Error compareHeaders() const {
    elf::Header header = after.header;
    header.e_phoff = before.header.e_phoff;
    header.e_phnum = before.header.e_phnum;
    header.e_shoff = before.header.e_shoff;
    header.e_shnum = before.header.e_shnum;
    if (bytesOf(header) != bytesOf(before.header))
      return fail("its header changed");
    const auto isNotLoad = [](const elf::Segment &segment) { return segment.p_type != PT_LOAD; };
    const auto isSame = [&](const elf::Segment &first, const elf::Segment &second) {
      const uint64_t size =
          first.p_type == PT_PHDR ? after.segments.size() * sizeof first : first.p_memsz;
      // Older releases of patchelf leave a header for properties that leads to something else.
      const host::Program::Region *start = old.regionAt(first.p_vaddr);
      const bool isStale =
          first.p_type == PT_GNU_PROPERTY &&
          (!start || start->address != first.p_vaddr || start->section->type != SHT_NOTE);
      return first.p_type == second.p_type && first.p_flags == second.p_flags &&
             second.p_memsz == size &&
             (isStale || size == 0 || second.p_vaddr == followed(first.p_vaddr)) &&
             (first.p_type != PT_INTERP || after.offsetOf(second.p_vaddr) == second.p_offset);
    };
    if (!llvm::equal(llvm::make_filter_range(before.segments, isNotLoad),
                     llvm::make_filter_range(after.segments, isNotLoad), isSame))
      return fail("a program header is wrong");
    return llvm::Error::success();
  }

  llvm::Error compareBytes(Workers &workers) {
    constexpr uint64_t kPieceBytes = 4 * kMiB;
    std::vector<std::pair<size_t, uint64_t>> pieces;
    for (const auto [index, section] : llvm::enumerate(before.sections))
      for (uint64_t at = 0; mustKeepBytes(before, index) && at < section.bytes.size();
           at += kPieceBytes)
        pieces.emplace_back(index, at);
    return workers.forEach(pieces.size(), [&](size_t piece) -> llvm::Error {
      const auto [index, start] = pieces[piece];
      const llvm::StringRef first = before.sections[index].bytes.text().substr(start, kPieceBytes);
      const llvm::StringRef second = after.sections[index].bytes.text().substr(start, kPieceBytes);
      const bool isSame = first == second;
      for (uint64_t at = 0; !isSame && at < first.size(); ++at)
        if (first[at] != second[at])
          KL_CHECK(allowChange(llvm::alignDown(before.sections[index].address + start + at, 8)));
      return llvm::Error::success();
    });
  }

  llvm::Error comparePointers() {
    if (!std::ranges::equal(llvm::make_first_range(old.pointers()),
                            llvm::make_first_range(now.pointers())))
      return fail("it relocates other words");
    for (const auto [first, second] : llvm::zip(old.pointers(), now.pointers()))
      if (first != second)
        KL_CHECK(allowChange(first.first));
    // Other relocations go by a symbol, or hold an offset into thread-local storage.
    std::optional<uint64_t> stranded;
    for (const elf::Section &section : before.sections)
      if (section.type == SHT_RELA && (section.flags & SHF_ALLOC))
        elf::forEachRelocation(section, [&](const elf::Relocation &entry) {
          const uint64_t target = entry.r_addend;
          const uint32_t relative = old.machine() == EM_X86_64 ? uint32_t{R_X86_64_RELATIVE}
                                                               : uint32_t{R_AARCH64_RELATIVE};
          if (entry.getType() == relative && followed(target) != target)
            stranded = entry.r_offset;
        });
    if (stranded)
      return fail("{0} points into a section that moved", old.location(*stranded));
    return llvm::Error::success();
  }

  llvm::Error compareSymbols() const {
    for (uint64_t index = 0; index < old.symbols().size(); ++index) {
      elf::Symbol first = old.symbols()[index];
      const elf::Symbol second = now.symbols()[index];
      const size_t section = first.st_shndx;
      if (llvm::is_contained(movedSections, section)) {
        first.st_value += after.sections[section].address - before.sections[section].address;
        first.st_shndx = second.st_shndx;
      }
      const bool isOfImages = section < before.sections.size() && before.isImageSection(section);
      if (isOfImages ? first.st_name != second.st_name : bytesOf(first) != bytesOf(second))
        return fail("dynamic symbol {0} changed", index);
    }
    return llvm::Error::success();
  }

  llvm::Error compareDynamicEntries() const {
    const std::vector<Elf64_Dyn> found = dynamicEntries(after);
    for (auto [index, entry] : llvm::enumerate(dynamicEntries(before))) {
      if (holdsAddress(entry))
        entry.d_un.d_ptr = followed(entry.d_un.d_ptr);
      if (index >= found.size() || bytesOf(entry) != bytesOf(found[index]))
        return fail("dynamic entry {0} is wrong", index);
    }
    return llvm::Error::success();
  }

  /// What the output has in memory, to the end of a section, for the set at an offset of the input.
  ByteView setFor(uint64_t offset) const {
    const uint64_t address = before.addressOf(offset);
    const auto move = moves.find(address);
    return now.bytesAt(move == moves.end() ? address : move->second);
  }

private:
  /// Where the output has what the input has at `address`.
  uint64_t followed(uint64_t address) const {
    for (const size_t index : movedSections)
      if (const uint64_t at = address - before.sections[index].address;
          at < before.sections[index].size)
        return after.sections[index].address + at;
    return address;
  }

  llvm::Error allowChange(uint64_t word) {
    const std::optional<host::Wrapper> first = host::wrapperAt(old, word - kPointerInWrapper);
    const std::optional<host::Wrapper> second = host::wrapperAt(now, word - kPointerInWrapper);
    const std::scoped_lock lock(mutex);
    if (!first || !second ||
        moves.try_emplace(first->images, second->images).first->second != second->images)
      return fail("its host side changed at {0}", old.location(word));
    return llvm::Error::success();
  }

  const HostFile &before;
  const HostFile &after;
  const host::Program &old;
  const host::Program &now;
  std::vector<size_t> movedSections;
  std::mutex mutex;
  std::map<uint64_t, uint64_t> moves; ///< The addresses of image sets.
};

} // namespace

llvm::Error compareObjects(ByteView input, ByteView output) {
  if (!elf::header(input))
    return llvm::Error::success();
  KL_TRY(const HostFile before, HostFile::open(input));
  KL_TRY(const HostFile after, HostFile::open(output));
  KL_CHECK(compareSectionTables(before, after));
  for (const auto [index, section] : llvm::enumerate(before.sections))
    if (mustKeepBytes(before, index) && section.bytes.text() != after.sections[index].bytes.text())
      return fail("section {0} changed", section.name);
  return llvm::Error::success();
}

llvm::Error compareLinked(ByteView input, ByteView output, llvm::ArrayRef<model::ByteRange> pinned,
                          model::Binary &binary, Workers &workers) {
  KL_TRY(const HostFile before, HostFile::open(input));
  KL_TRY(const HostFile written, HostFile::open(output));
  const HostFile after = numberedAs(before, written);
  KL_CHECK(compareSectionTables(before, after));
  const auto traits = host::Program::Traits::ofElf(input);
  KL_TRY(const host::Program old, host::Program::load(input, before.sections, traits));
  KL_TRY(const host::Program now, host::Program::load(output, written.sections, traits));
  LinkedComparison comparison(before, after, old, now);
  KL_CHECK(comparison.findMovedSections());
  KL_CHECK(compareRights(before, after));
  KL_CHECK(comparison.compareHeaders());
  KL_CHECK(comparison.compareBytes(workers));
  KL_CHECK(comparison.comparePointers());
  KL_CHECK(comparison.compareSymbols());
  KL_CHECK(comparison.compareDynamicEntries());

  for (const model::ByteRange &range : pinned) {
    const ByteView first(input.text().substr(range.offset, range.size));
    const ByteView second(
        now.bytesAt(before.addressOf(range.offset)).text().take_front(range.size));
    if (first.text() != second.text())
      return fail("images that had to stay at {0:x} did not", range.offset);
  }
  for (model::Module &module : binary.modules) {
    if (module.loading == model::Loading::ByHand || module.location.range.size == 0)
      continue;
    const ByteView set = comparison.setFor(module.location.range.offset);
    if (set.empty())
      return fail("the images in {0} are gone", module.location.text());
    module.location.range = {static_cast<uint64_t>(set.data() - output.data()), set.size()};
  }
  return llvm::Error::success();
}

} // namespace kernlink::prune
