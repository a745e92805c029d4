#include "prune/elf/references.h"

#include "formats/signatures.h"
#include "prune/elf/code_references.h"
#include "support/limits.h"

#include <mutex>
#include <set>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

constexpr std::array<uint32_t, 2> kWrapperMagics{kCudaWrapperMagic, kHipWrapperMagic};

class ReferenceSearch {
public:
  ReferenceSearch(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets)
      : file(file), sets(sets), lowest(sets.front().address),
        span(sectionEnd(sets.back()) - lowest) {}

  llvm::Expected<std::vector<Reference>> run(Workers &workers) {
    for (const auto [index, section] : llvm::enumerate(file.sections)) {
      if (section.type == SHT_SYMTAB || section.type == SHT_DYNSYM)
        KL_CHECK(addSymbols(index));
      else if (section.type == SHT_RELA)
        KL_CHECK(addRelocations(index));
      else if (section.type == SHT_RELR)
        KL_CHECK(addPackedRelocations(index));
      else if (llvm::is_contained({SHT_REL, SHT_CREL, SHT_ANDROID_REL, SHT_ANDROID_RELA,
                                   SHT_ANDROID_RELR, SHT_AARCH64_AUTH_RELR},
                                  section.type))
        return fail("section {0} holds relocations in a form that prune does not rewrite",
                    section.name);
      else if (file.header.e_type == ET_EXEC && !file.isImageSection(index) &&
               (section.flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
        addAbsoluteWords(section);
    }
    if (!file.isObject())
      KL_CHECK(searchCode(workers));
    return std::move(references);
  }

private:
  uint64_t sectionEnd(const StoredSet &set) const {
    return file.sections[set.section].address + file.sections[set.section].size;
  }

  /// The set that holds `address`, or that the padding at `address` follows.
  StoredSet *setAt(uint64_t address) const {
    if (address - lowest >= span)
      return nullptr;
    StoredSet *set = std::ranges::upper_bound(sets, address, {}, &StoredSet::address) - 1;
    return address < sectionEnd(*set) ? set : nullptr;
  }

  StoredSet *setStartingAt(uint64_t address) const {
    StoredSet *set = setAt(address);
    return set && set->address == address ? set : nullptr;
  }

  void pinSection(size_t section) {
    if (pinnedSections.insert(section).second)
      for (StoredSet &set : sets)
        set.isPinned |= set.section == section;
  }

  /// In an object, offsets within a section cannot be kept apart, so it stays whole.
  void pin(StoredSet &set) {
    set.isPinned = true;
    if (file.isObject())
      pinSection(set.section);
  }

  void follow(Reference::Kind kind, const StoredSet &set, uint64_t offset, size_t base = 0) {
    references.push_back({kind, static_cast<size_t>(&set - sets.data()), offset, base});
  }

  /// The word at address `slot` comes to hold `target`. Gives the set if that word can follow it.
  StoredSet *addPointer(uint64_t slot, uint64_t target) {
    StoredSet *set = setAt(target);
    if (!set)
      return nullptr;
    const std::optional<uint64_t> offset = file.offsetOf(slot);
    if (set->address != target || !offset ||
        !llvm::is_contained(kWrapperMagics,
                            file.bytes.readOr<uint32_t>(*offset - kPointerInWrapper, 0))) {
      pin(*set);
      return nullptr;
    }
    set->hasWrapper = true;
    if (!file.isObject() && file.bytes.readOr<uint64_t>(*offset, 0) == target)
      follow(Reference::Address, *set, *offset);
    return set;
  }

  llvm::Expected<elf::SymbolTable> symbolsOf(size_t index) const {
    const uint32_t type = index < file.sections.size() ? file.sections[index].type : 0;
    if (type != SHT_SYMTAB && type != SHT_DYNSYM)
      return elf::SymbolTable();
    if (elf::findSection(file.sections, type) != &file.sections[index])
      return fail("it has two symbol tables of one kind");
    return elf::SymbolTable::find(file.sections, type);
  }

  bool isImageSection(uint32_t index) const {
    return index != 0 && index < file.sections.size() && file.isImageSection(index);
  }

  llvm::Error addSymbols(size_t table) {
    KL_TRY(const elf::SymbolTable symbols, symbolsOf(table));
    const bool isSeenByOthers = file.isObject() || file.sections[table].type == SHT_DYNSYM;
    for (uint64_t index = 1; index < symbols.size(); ++index) {
      const elf::Symbol symbol = symbols[index];
      const uint32_t section = symbols.sectionIndex(index);
      if (symbol.getType() == STT_SECTION || !isImageSection(section))
        continue;
      KL_TRY(const llvm::StringRef name, symbols.name(symbol));
      const uint64_t address = file.symbolBase(section) + symbol.st_value;
      StoredSet *set = setAt(address);
      // Under -fgpu-rdc, wrappers reach their bundle by a global name that nothing else uses.
      const bool isExported =
          isSeenByOthers && symbol.getBinding() != STB_LOCAL && !name.starts_with("__hip_fatbin");
      if (name.starts_with("__start_") || (file.isObject() && (!set || set->section != section)))
        pinSection(section);
      if (!set || set->section != section)
        continue;
      if (set->address != address || isExported)
        pin(*set);
      follow(Reference::Symbol, *set,
             file.sectionHeaders[table].sh_offset + index * sizeof(elf::Symbol));
    }
    return llvm::Error::success();
  }

  llvm::Error addRelocations(size_t table) {
    const elf::Section &relocations = file.sections[table];
    KL_TRY(const elf::SymbolTable symbols, symbolsOf(relocations.link));
    // Those that the loader does not apply name the section that they are for.
    const bool isStatic = file.isObject() || !(relocations.flags & SHF_ALLOC);
    if (isStatic && relocations.info >= file.sections.size())
      return fail("section {0} relocates a section that does not exist", relocations.name);
    const bool isForDebuggers = isStatic && !(file.sections[relocations.info].flags & SHF_ALLOC);
    const uint64_t slotBase = isStatic ? file.symbolBase(relocations.info) : 0;
    uint64_t offset = file.sectionHeaders[table].sh_offset;
    elf::forEachRelocation(relocations, [&](const elf::Relocation &relocation) {
      addRelocation(relocation, symbols, slotBase + relocation.r_offset, isForDebuggers,
                    offset + offsetof(elf::Relocation, r_addend));
      offset += sizeof relocation;
    });
    return llvm::Error::success();
  }

  void addRelocation(const elf::Relocation &relocation, const elf::SymbolTable &symbols,
                     uint64_t slot, bool isForDebuggers, uint64_t addendOffset) {
    if (StoredSet *relocated = isForDebuggers ? nullptr : setAt(slot))
      pin(*relocated);
    const bool isX86 = file.header.e_machine == EM_X86_64;
    const uint32_t type = relocation.getType();
    if (type == (isX86 ? uint32_t{R_X86_64_RELATIVE} : uint32_t{R_AARCH64_RELATIVE})) {
      if (const StoredSet *set = addPointer(slot, relocation.r_addend))
        follow(Reference::Address, *set, addendOffset);
      return;
    }
    const uint32_t section = symbols.sectionIndex(relocation.getSymbol());
    if (!isImageSection(section))
      return;
    const elf::Symbol symbol = symbols[relocation.getSymbol()];
    const bool isBySection = symbol.getType() == STT_SECTION;
    const uint64_t target = file.symbolBase(section) + symbol.st_value + relocation.r_addend;
    const bool isPlain = type == (isX86 ? uint32_t{R_X86_64_64} : uint32_t{R_AARCH64_ABS64}) &&
                         (isBySection || relocation.r_addend == 0) && setStartingAt(target);
    if (!isPlain) {
      if (!isForDebuggers)
        pinSection(section);
    } else if (const StoredSet *set = isForDebuggers ? setAt(target) : addPointer(slot, target);
               set && isBySection) {
      follow(Reference::Address, *set, addendOffset, section);
    }
  }

  llvm::Error addPackedRelocations(size_t table) {
    KL_TRY(const std::vector<uint64_t> slots, elf::packedRelocations(file.bytes, table));
    for (const uint64_t slot : slots)
      if (const std::optional<uint64_t> offset = file.offsetOf(slot))
        addPointer(slot, file.bytes.readOr<uint64_t>(*offset, 0));
    return llvm::Error::success();
  }

  /// A program that is not position-independent has no relocations to tell pointers from numbers.
  void addAbsoluteWords(const elf::Section &data) {
    for (uint64_t at = -data.address % 8; data.bytes.holds(at, 8); at += 8)
      if (const auto word = data.bytes.readOr<uint64_t>(at, 0); setStartingAt(word))
        addPointer(data.address + at, word);
  }

  llvm::Error searchCode(Workers &workers) {
    constexpr uint64_t kPieceBytes = 4 * kMiB;
    std::mutex mutex;
    const auto isInSet = [&](uint64_t address) { return setAt(address) != nullptr; };
    const auto onAddress = [&](uint64_t address, uint64_t size) {
      StoredSet *first = setAt(address);
      StoredSet *last = first ? setAt(address + size - 1) : nullptr;
      if (!last)
        return;
      const std::scoped_lock lock(mutex);
      for (StoredSet *set = first; set <= last; ++set)
        pin(*set);
    };
    const auto onNumber = [&](uint64_t number) {
      if (setStartingAt(number))
        onAddress(number, 1);
    };
    std::vector<std::pair<const elf::Section *, uint64_t>> pieces;
    for (const elf::Section &section : file.sections)
      for (uint64_t at = 0; (section.flags & SHF_EXECINSTR) && at < section.bytes.size();
           at += kPieceBytes)
        pieces.emplace_back(&section, at);
    return workers.forEach(pieces.size(), [&](size_t index) {
      const auto [section, start] = pieces[index];
      findCodeReferences(file, *section, start, kPieceBytes, {isInSet, onAddress, onNumber});
      return llvm::Error::success();
    });
  }

  const HostFile &file;
  llvm::MutableArrayRef<StoredSet> sets;
  uint64_t lowest;
  uint64_t span;
  std::set<size_t> pinnedSections;
  std::vector<Reference> references;
};

} // namespace

llvm::Expected<std::vector<Reference>>
findReferences(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets, Workers &workers) {
  if (sets.empty())
    return std::vector<Reference>();
  return ReferenceSearch(file, sets).run(workers);
}

void retarget(const HostFile &file, llvm::ArrayRef<Reference> references,
              llvm::ArrayRef<StoredSet> sets, llvm::ArrayRef<elf::SectionHeader> sections,
              Splice &splice) {
  for (const auto &[kind, index, offset, baseSection] : references) {
    const StoredSet &set = sets[index];
    if (kind == Reference::Symbol) {
      auto symbol = file.bytes.readOr(offset, elf::Symbol{});
      symbol.st_value += set.newAddress - set.address;
      if (set.newSection != set.section)
        symbol.st_shndx = set.newSection;
      if (set.isChanged && symbol.st_size != 0)
        symbol.st_size = set.contents.size();
      splice.overwrite(offset, symbol);
    } else if (baseSection == 0) {
      splice.overwrite(offset, set.newAddress);
    } else {
      splice.overwrite(offset, set.newAddress - (file.isObject() ? file.symbolBase(baseSection)
                                                                 : sections[baseSection].sh_addr));
    }
  }
}

} // namespace kernlink::prune
