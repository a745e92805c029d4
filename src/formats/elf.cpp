#include "formats/elf.h"
#include "formats/signatures.h"
#include "support/limits.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Object/ELF.h>

namespace kernlink::elf {

using namespace llvm::ELF;

namespace {

/// LLVM's ELF records are declared unaligned, so an archive member can be read where it lies.
llvm::Expected<llvm::object::ELF64LEFile> open(ByteView bytes) {
  if (!header(bytes))
    return fail("not a whole 64-bit little-endian ELF header");
  return llvm::object::ELF64LEFile::create(bytes.text());
}

/// Those before DT_NULL, where the loader stops. LLVM's function of this name can read outside the
/// file.
auto dynamicEntries(ByteView table) {
  const auto entryAt = [table](uint64_t index) {
    return table.readOr(index * sizeof(Elf64_Dyn), Elf64_Dyn{});
  };
  uint64_t count = 0;
  while (entryAt(count).d_tag != DT_NULL)
    ++count;
  return llvm::map_range(llvm::seq(count), entryAt);
}

} // namespace

std::optional<Header> header(ByteView bytes) {
  if (!bytes.startsWith(kLittleElf64Magic) || !bytes.holds(0, sizeof(Header)))
    return std::nullopt;
  return bytes.readOr(0, Header{});
}

llvm::Expected<std::vector<SectionHeader>> sectionHeaders(ByteView bytes) {
  KL_TRY(const auto file, open(bytes));
  KL_TRY(const auto headers, file.sections());
  std::vector<SectionHeader> result;
  for (const auto &raw : headers)
    result.push_back(std::bit_cast<SectionHeader>(raw));
  return result;
}

llvm::Expected<std::vector<Segment>> segments(ByteView bytes) {
  KL_TRY(const auto file, open(bytes));
  KL_TRY(const auto headers, file.program_headers());
  std::vector<Segment> result;
  for (const auto &raw : headers)
    result.push_back(std::bit_cast<Segment>(raw));
  return result;
}

llvm::Expected<uint64_t> fileSize(ByteView bytes) {
  KL_TRY(const std::vector<Section> all, sections(bytes));
  KL_TRY(const std::vector<Segment> loaded, segments(bytes));
  if (all.empty())
    return fail("it has no sections");
  const Header first = *header(bytes);
  uint64_t size = first.e_shoff + all.size() * sizeof(SectionHeader);
  if (!loaded.empty())
    size = std::max(size, first.e_phoff + loaded.size() * sizeof(Segment));
  for (const Section &section : all)
    if (!section.bytes.empty() && section.type < SHT_LOPROC)
      size = std::max<uint64_t>(size, section.bytes.text().end() - bytes.data());
  return size;
}

llvm::Expected<std::vector<uint64_t>> packedRelocations(ByteView bytes, uint32_t index) {
  KL_TRY(const auto file, open(bytes));
  KL_TRY(const auto *section, file.getSection(index));
  KL_TRY(const auto packed, file.relrs(*section));
  std::vector<uint64_t> addresses;
  for (const auto &relocation : file.decode_relrs(packed))
    addresses.push_back(relocation.r_offset);
  return addresses;
}

llvm::Expected<std::vector<Section>> sections(ByteView bytes) {
  KL_TRY(const auto file, open(bytes));
  KL_TRY(const auto headers, file.sections());
  std::vector<Section> result;
  if (headers.empty())
    return result;
  KL_TRY(const llvm::StringRef names, file.getSectionStringTable(headers));
  result.reserve(headers.size());
  const NameReader reader(names.size());
  const bool isCubin = file.getHeader().e_machine == EM_CUDA;
  for (const auto &raw : headers) {
    KL_TRY(const llvm::StringRef name, reader.read(ByteView(names), raw.sh_name));
    Section section{name,        raw.sh_type, raw.sh_flags, raw.sh_addr,
                    raw.sh_size, raw.sh_link, raw.sh_info,  raw.sh_addralign};
    // Relocatable cubins give their uninitialized sections types of NVIDIA's own.
    const bool mayBeEmpty = isCubin && raw.sh_type > SHT_LOPROC;
    if (raw.sh_type != SHT_NOBITS && raw.sh_type != SHT_NULL &&
        (!mayBeEmpty || bytes.holds(raw.sh_offset, raw.sh_size))) {
      KL_TRY(section.bytes, within("section " + name, bytes.slice(raw.sh_offset, raw.sh_size)));
    }
    result.push_back(section);
  }
  return result;
}

const Section *findSection(llvm::ArrayRef<Section> sections, uint32_t type) {
  const auto *found = std::ranges::find(sections, type, &Section::type);
  return found == sections.end() ? nullptr : found;
}

std::vector<llvm::StringRef> dynamicStrings(llvm::ArrayRef<Section> sections, int64_t tag) {

  std::vector<llvm::StringRef> values;
  const Section *dynamic = findSection(sections, SHT_DYNAMIC);
  if (!dynamic || dynamic->link >= sections.size())
    return values;
  for (const Elf64_Dyn entry : dynamicEntries(dynamic->bytes)) {
    if (values.size() > kMaxNeededLibraries)
      break;
    if (entry.d_tag == tag)
      values.push_back(sections[dynamic->link]
                           .bytes.text()
                           .substr(entry.d_un.d_val, kMaxDynamicStringBytes)
                           .split('\0')
                           .first);
  }
  return values;
}

bool isProgram(ByteView bytes) {
  const uint16_t type = header(bytes).value_or(Header{}).e_type;
  if (type != ET_DYN)
    return type == ET_EXEC;
  const auto all = llvm::expectedToOptional(segments(bytes)).value_or(std::vector<Segment>());
  const auto found = std::ranges::find(all, PT_DYNAMIC, &Segment::p_type);
  if (found == all.end())
    return false;
  const ByteView table(bytes.text().substr(found->p_offset, found->p_filesz));
  return llvm::any_of(dynamicEntries(table), [](const Elf64_Dyn &entry) {
    return entry.d_tag == DT_DEBUG || (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE));
  });
}

bool bindsItself(llvm::ArrayRef<Section> sections) {
  const Section *dynamic = findSection(sections, SHT_DYNAMIC);
  return dynamic && llvm::any_of(dynamicEntries(dynamic->bytes), [](const Elf64_Dyn &entry) {
           return entry.d_tag == DT_SYMBOLIC ||
                  (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_SYMBOLIC));
         });
}

// LLVM's getVersionDefinitions() trusts the file's counts, and so can fill the memory.
SymbolVersions definedVersions(llvm::ArrayRef<Section> sections) {

  SymbolVersions versions;
  const Section *indices = findSection(sections, SHT_GNU_versym);
  const Section *table = findSection(sections, SHT_GNU_verdef);
  if (!indices || !table || table->link >= sections.size())
    return versions;
  versions.indices = indices->bytes;
  const llvm::StringRef strings = sections[table->link].bytes.text();
  uint64_t at = 0;
  for (uint32_t left = std::min<uint32_t>(table->info, VERSYM_VERSION); left > 0; --left) {
    const auto definition = table->bytes.readOr(at, llvm::object::ELF64LE::Verdef{});
    const auto name = table->bytes.readOr<uint32_t>(at + definition.vd_aux, 0);
    if (!(definition.vd_flags & VER_FLG_BASE))
      versions.names[definition.vd_ndx] = strings.substr(name, kMaxPathBytes).split('\0').first;
    at += definition.vd_next;
  }
  return versions;
}

std::map<unsigned, NeededVersion> neededVersions(llvm::ArrayRef<Section> sections) {
  std::map<unsigned, NeededVersion> versions;
  const Section *table = findSection(sections, SHT_GNU_verneed);
  if (!table || table->link >= sections.size())
    return versions;
  const auto stringAt = [&](uint64_t offset) {
    return sections[table->link].bytes.text().substr(offset, kMaxPathBytes).split('\0').first;
  };
  unsigned left = VERSYM_VERSION;
  for (uint64_t at = 0, step = 1; step != 0 && left > 0; at += step) {
    const auto need = table->bytes.readOr(at, llvm::object::ELF64LE::Verneed{});
    for (uint64_t aux = at + need.vn_aux, next = 1; next != 0 && left > 0; aux += next, --left) {
      const auto version = table->bytes.readOr(aux, llvm::object::ELF64LE::Vernaux{});
      versions[version.vna_other & VERSYM_VERSION] = {stringAt(need.vn_file),
                                                      stringAt(version.vna_name),
                                                      (version.vna_flags & VER_FLG_WEAK) != 0};
      next = version.vna_next;
    }
    step = need.vn_next;
  }
  return versions;
}

llvm::Expected<SymbolTable> SymbolTable::find(llvm::ArrayRef<Section> sections, uint32_t type) {
  const Section *section = findSection(sections, type);
  if (!section)
    return SymbolTable();
  if (section->link >= sections.size())
    return fail("section {0} links to section {1}, which does not exist", section->name,
                section->link);
  SymbolTable table(section->bytes, sections[section->link].bytes);
  if (const Section *indices = findSection(sections, SHT_SYMTAB_SHNDX))
    table.largeIndices = indices->bytes;
  return table;
}

uint32_t SymbolTable::sectionIndex(uint64_t index) const {
  const uint16_t small = (*this)[index].st_shndx;
  if (small == SHN_XINDEX)
    return largeIndices.readOr<uint32_t>(index * sizeof(uint32_t), 0);
  return small < SHN_LORESERVE ? small : 0;
}

} // namespace kernlink::elf
