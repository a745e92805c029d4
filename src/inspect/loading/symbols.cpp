#include "inspect/loading/symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::loading {

Symbols::Symbols(const input::FileSystem &files, const std::string &path)
    : contents(llvm::expectedToOptional(files.open(path)).value_or(input::Contents())) {
  const auto sections =
      llvm::expectedToOptional(elf::sections(contents.bytes)).value_or(std::vector<elf::Section>());
  table = llvm::expectedToOptional(elf::SymbolTable::find(sections, llvm::ELF::SHT_DYNSYM))
              .value_or(elf::SymbolTable());
  versions = elf::definedVersions(sections);
  neededVersions = elf::neededVersions(sections);
  if (const elf::Section *indices = elf::findSection(sections, llvm::ELF::SHT_GNU_versym))
    versions.indices = indices->bytes;
}

llvm::StringRef Symbols::exportAt(uint64_t index) const {
  const elf::Symbol symbol = table[index];
  if (symbol.st_shndx == llvm::ELF::SHN_UNDEF || symbol.getBinding() == llvm::ELF::STB_LOCAL)
    return "";
  return llvm::expectedToOptional(table.name(symbol)).value_or("");
}

std::vector<Import> Symbols::imports() const {
  std::vector<Import> found;
  for (uint64_t index = 1; index < table.size(); ++index) {
    const elf::Symbol symbol = table[index];
    if (symbol.st_shndx != llvm::ELF::SHN_UNDEF || symbol.getBinding() != llvm::ELF::STB_GLOBAL)
      continue;
    const llvm::StringRef name = llvm::expectedToOptional(table.name(symbol)).value_or("");
    const auto version = neededVersions.find(versions.indices.readOr<uint16_t>(2 * index, 0) &
                                             llvm::ELF::VERSYM_VERSION);
    if (!name.empty())
      found.push_back({name, llvm::xxh3_64bits(name),
                       version == neededVersions.end() ? nullptr : &version->second});
  }
  return found;
}

std::string Symbols::nearestExport(llvm::StringRef name) const {
  llvm::StringRef nearest;
  const auto shared = [&](llvm::StringRef other) { return std::ranges::mismatch(name, other).in1; };
  for (uint64_t index = 1; index < table.size(); ++index)
    if (const llvm::StringRef other = exportAt(index); shared(other) > shared(nearest))
      nearest = other;
  return nearest.str();
}

Exports::Exports(const Symbols &symbols) : versions(symbols.versions.names) {
  for (uint64_t index = 1; index < symbols.table.size(); ++index)
    if (const llvm::StringRef name = symbols.exportAt(index); !name.empty())
      hashes.emplace_back(llvm::xxh3_64bits(name),
                          symbols.versions.indices.readOr<uint16_t>(2 * index, 0) &
                              llvm::ELF::VERSYM_VERSION);
  std::ranges::sort(hashes);
  hashes.shrink_to_fit();
}

bool Exports::defines(const Import &import) const {
  // A symbol with no version matches any, as in check_match of glibc's dl-lookup.c.
  return llvm::any_of(
      std::ranges::equal_range(hashes, import.hash, {}, &std::pair<uint64_t, uint16_t>::first),
      [&](const auto &entry) {
        const auto version = versions.find(entry.second);
        return !import.version || version == versions.end() ||
               version->second == import.version->name;
      });
}

bool Exports::hasVersion(llvm::StringRef name) const {
  return versions.empty() || llvm::is_contained(llvm::make_second_range(versions), name);
}

std::string Exports::latestVersionLike(llvm::StringRef name) const {
  llvm::StringRef latest;
  for (const llvm::StringRef version : llvm::make_second_range(versions))
    if (version.take_until(llvm::isDigit) == name.take_until(llvm::isDigit) &&
        version.compare_numeric(latest) > 0)
      latest = version;
  return latest.str();
}

} // namespace kernlink::loading
