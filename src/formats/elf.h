// LLVM's ELF reader, for the one flavour that GPU code and its hosts use: 64-bit little-endian.
#pragma once

#include "support/byte_view.h"

#include <llvm/BinaryFormat/ELF.h>

#include <map>
#include <optional>
#include <vector>

namespace kernlink::elf {

using Header = llvm::ELF::Elf64_Ehdr;
using SectionHeader = llvm::ELF::Elf64_Shdr;
using Segment = llvm::ELF::Elf64_Phdr;
using Symbol = llvm::ELF::Elf64_Sym;
using Relocation = llvm::ELF::Elf64_Rela;

/// The header, if `bytes` start with one of this flavour.
std::optional<Header> header(ByteView bytes);

/// The section table as it is stored, for code that writes a changed one.
llvm::Expected<std::vector<SectionHeader>> sectionHeaders(ByteView bytes);

llvm::Expected<std::vector<Segment>> segments(ByteView bytes);

/// How many of `bytes` the ELF file at their start takes, by the end of its last table or section.
llvm::Expected<uint64_t> fileSize(ByteView bytes);

/// The addresses that the SHT_RELR section `index` relocates.
llvm::Expected<std::vector<uint64_t>> packedRelocations(ByteView bytes, uint32_t index);

struct Section {
  llvm::StringRef name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t alignment = 0;
  ByteView bytes = {}; ///< Empty if the section takes no room in the file.
};

/// Every section, in index order. The views point into `bytes`, which need not be aligned.
llvm::Expected<std::vector<Section>> sections(ByteView bytes);

/// The first section of a type, or null.
const Section *findSection(llvm::ArrayRef<Section> sections, uint32_t type);

/// The values of the dynamic entries with a tag such as DT_NEEDED. There is one more than
/// kMaxNeededLibraries if there are too many.
std::vector<llvm::StringRef> dynamicStrings(llvm::ArrayRef<Section> sections, int64_t tag);

/// Whether it is an executable, and not a library that can also be run.
bool isProgram(ByteView bytes);

/// Whether the loader looks for a library's symbols in the library first, as -Bsymbolic asks.
bool bindsItself(llvm::ArrayRef<Section> sections);

/// The version that each dynamic symbol is defined with.
struct SymbolVersions {
  /// Empty if it has none.
  llvm::StringRef of(uint64_t symbol) const {
    const auto name =
        names.find(indices.readOr<uint16_t>(2 * symbol, 0) & llvm::ELF::VERSYM_VERSION);
    return name == names.end() ? llvm::StringRef() : name->second;
  }

  ByteView indices;
  std::map<unsigned, std::string> names;
};
SymbolVersions definedVersions(llvm::ArrayRef<Section> sections);

struct NeededVersion {
  llvm::StringRef library;
  llvm::StringRef name;
  bool isWeak;
};
/// The versions that it needs of other files, by the index that its symbols have for each.
std::map<unsigned, NeededVersion> neededVersions(llvm::ArrayRef<Section> sections);

class SymbolTable {
public:
  SymbolTable() = default;
  SymbolTable(ByteView symbols, ByteView strings)
      : symbols(symbols), strings(strings), names(strings.size()) {}
  /// The table of type SHT_SYMTAB or SHT_DYNSYM; empty if there is none.
  static llvm::Expected<SymbolTable> find(llvm::ArrayRef<Section> sections, uint32_t type);

  uint64_t size() const { return symbols.size() / sizeof(Symbol); }
  /// An index out of range gives the null symbol.
  Symbol operator[](uint64_t index) const {
    return symbols.readOr(index * sizeof(Symbol), Symbol{});
  }
  llvm::Expected<llvm::StringRef> name(const Symbol &symbol) const {
    return names.read(strings, symbol.st_name);
  }
  /// The section that defines symbol `index`, or 0 if it is undefined, absolute or common.
  uint32_t sectionIndex(uint64_t index) const;

private:
  ByteView symbols;
  ByteView strings;
  NameReader names;
  ByteView largeIndices; ///< SHT_SYMTAB_SHNDX, for files with over 65,279 sections.
};

/// Calls `visit` with each entry of an SHT_RELA or SHT_REL section; the latter have addend 0.
template <class Visit> void forEachRelocation(const Section &section, Visit visit) {
  const uint64_t step =
      section.type == llvm::ELF::SHT_RELA ? sizeof(Relocation) : sizeof(llvm::ELF::Elf64_Rel);
  for (uint64_t at = 0; section.bytes.holds(at, step); at += step) {
    Relocation relocation{};
    std::memcpy(&relocation, section.bytes.data() + at, step);
    visit(relocation);
  }
}

} // namespace kernlink::elf
