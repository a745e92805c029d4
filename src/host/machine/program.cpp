#include "host/machine/program.h"

#include <map>

namespace kernlink::host {

using namespace llvm::ELF;

Program::Traits Program::Traits::ofElf(ByteView file) {
  const elf::Header header = *elf::header(file);
  return {model::System::Linux, header.e_machine, header.e_type != ET_REL, elf::isProgram(file)};
}

llvm::Expected<Program> Program::load(ByteView file, llvm::ArrayRef<elf::Section> sections,
                                      const Traits &traits) {
  Program program;
  program.file = file;
  program.strings = NameReader(file.size());
  program.traits = traits;
  program.allSections = sections;
  KL_TRY(program.linkSymbols,
         elf::SymbolTable::find(sections, program.isObject() ? SHT_SYMTAB : SHT_DYNSYM));
  KL_CHECK(program.isObject() ? program.layOutObject() : program.layOutLinked());
  return program;
}

llvm::Error Program::layOutLinked() {
  importBase = 0x6000'0000'0000;
  boundByName.resize(linkSymbols.size());
  const bool isX86 = machine() == EM_X86_64;
  const uint32_t relative = isX86 ? uint32_t{R_X86_64_RELATIVE} : uint32_t{R_AARCH64_RELATIVE};
  for (const elf::Section &section : allSections) {
    if (!(section.flags & SHF_ALLOC) || (section.flags & SHF_TLS))
      continue;
    if (section.size != 0)
      sortedRegions.push_back({section.address, section.size, section.bytes, &section});
    // Packed relative relocations need nothing: we load at address 0, and they add in place.
    if (section.type != SHT_RELA)
      continue;
    loaderWrites.reserve(loaderWrites.size() + section.bytes.size() / sizeof(elf::Relocation));
    elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
      const uint32_t symbol = relocation.getSymbol();
      if (symbol < boundByName.size())
        boundByName[symbol] = true;
      const uint64_t base = relocation.getType() == relative ? 0 : addressOf(linkSymbols, symbol);
      loaderWrites.emplace_back(relocation.r_offset, base + relocation.r_addend);
    });
  }
  std::ranges::stable_sort(sortedRegions, {}, &Region::address);
  // Linkers sort the relative relocations, which are nearly all.
  const auto unsorted = std::ranges::is_sorted_until(loaderWrites);
  std::sort(unsorted, loaderWrites.end());
  std::ranges::inplace_merge(loaderWrites, unsorted);
  return llvm::Error::success();
}

const Program::Region *Program::regionAt(uint64_t address) const {
  auto after = std::ranges::upper_bound(sortedRegions, address, {}, &Region::address);
  if (after == sortedRegions.begin())
    return nullptr;
  --after;
  return address - after->address < after->size ? &*after : nullptr;
}

ByteView Program::bytesAt(uint64_t address) const {
  const Region *region = regionAt(address);
  return region ? region->bytes.from(address - region->address) : ByteView();
}

Value Program::read(uint64_t address, unsigned size) const {
  const auto written = std::ranges::lower_bound(loaderWrites, std::pair(address, uint64_t{0}));
  if (written != loaderWrites.end() && written->first == address)
    return size == 8 ? Value(written->second) : std::nullopt;
  const Region *region = regionAt(address);
  if (!region) {
    // Under -fgpu-rdc the device link defines this, as zero.
    if (importAt(address).value_or("").starts_with("__hip_gpubin_handle"))
      return 0;
    return std::nullopt;
  }
  const ByteView bytes = region->bytes.from(address - region->address);
  uint64_t value = 0;
  std::copy_n(bytes.data(), std::min<uint64_t>(size, bytes.size()),
              reinterpret_cast<char *>(&value));
  return value;
}

bool Program::isConstant(uint64_t address) const {
  const Region *region = regionAt(address);
  return !region || !(region->section->flags & SHF_WRITE) ||
         region->section->name.starts_with(".got") ||
         region->section->name.starts_with(".data.rel.ro");
}

std::optional<llvm::StringRef> Program::stringAt(Value address) const {
  if (!address)
    return std::nullopt;
  const std::optional<llvm::StringRef> text =
      llvm::expectedToOptional(strings.read(bytesAt(*address), 0));
  return text && !text->empty() ? text : std::nullopt;
}

std::optional<uint64_t> Program::fileOffset(uint64_t address) const {
  const Region *region = regionAt(address);
  if (!region || address - region->address >= region->section->bytes.size())
    return std::nullopt;
  return region->section->bytes.data() - file.data() + (address - region->address);
}

std::string Program::location(uint64_t address) const {
  const Region *region = regionAt(address);
  return region ? format("{0}+{1:x}", region->section->name, address - region->address)
                : format("{0:x}", address);
}

uint64_t Program::addressOf(const elf::SymbolTable &table, uint64_t index) const {
  const uint32_t section = table.sectionIndex(index);
  if (section == 0 || (isObject() && section >= sectionAddresses.size()))
    return importBase + index * kImportBytes;
  return table[index].st_value + (isObject() ? sectionAddresses[section] : 0);
}

std::optional<llvm::StringRef> Program::importAt(uint64_t address) const {
  const uint64_t index = (address - importBase) / kImportBytes;
  if (address < importBase || index >= linkSymbols.size())
    return std::nullopt;
  return llvm::expectedToOptional(linkSymbols.name(linkSymbols[index])).value_or("");
}

std::vector<Value> Program::constructors() const {
  // In an object, a section's name ends in its priority. The linker sorts them by that.
  std::multimap<unsigned, const Region *> tables;
  for (const Region &region : sortedRegions) {
    if (region.section->type != SHT_INIT_ARRAY && !region.section->name.starts_with(".ctors"))
      continue;
    unsigned priority = 0;
    const bool hasNone = region.section->name.rsplit('.').second.getAsInteger(10, priority);
    tables.emplace(hasNone ? UINT_MAX : priority, &region);
  }
  std::vector<Value> result;
  for (const Region *region : llvm::make_second_range(tables))
    for (uint64_t at = 0; region->bytes.holds(at, 8); at += 8)
      result.push_back(read(region->address + at, 8));
  for (const Table &table : constructorTables)
    for (uint64_t at = table.start; at < table.end; at += 8)
      result.push_back(read(at, 8));
  std::erase(result, Value(0)); // On Windows, nulls mark the ends of a table, and pad it.
  return result;
}

} // namespace kernlink::host
