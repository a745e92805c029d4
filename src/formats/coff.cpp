// By Microsoft's "PE Format". LLVM reads the headers. Its iterators over imports trust the file, so
// those tables are walked here:
//   directory:  a row for each library, up to one of zeros
//   lookup:     u64 for each function, up to 0: where its hint and name are, or bit 63 and a number
//   slots:      u64 for each function, which the loader fills in with its address
#include "formats/coff.h"

#include "formats/signatures.h"
#include "support/byte_writing.h"
#include "support/limits.h"
#include "support/unread.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/Win64EH.h>

namespace kernlink::coff {
namespace {

namespace pe = llvm::COFF;
using namespace llvm::ELF;
using llvm::object::coff_section;
using llvm::object::COFFObjectFile;

/// A linker keeps 8 characters of a name, and merges the sections that differ only after a `$`.
llvm::StringRef wholeName(llvm::StringRef name, bool isLinked) {
  for (const llvm::StringRef whole : {kCudaImageSection, kCudaWrapperSection, kLinkInputSection,
                                      kHipImageSection, kHipWrapperSection, kOffloadTableSection,
                                      kCudaTableSection, kHipTableSection, kDriverRecordSection})
    if (name.split('$').first == whole || (isLinked && name == whole.take_front(pe::NameSize)))
      return whole;
  return name == ".kpackrf" ? llvm::StringRef(kKpackSection) : name;
}

uint64_t flagsOf(uint32_t characteristics) {
  constexpr uint32_t kNotLoaded =
      pe::IMAGE_SCN_LNK_INFO | pe::IMAGE_SCN_LNK_REMOVE | pe::IMAGE_SCN_MEM_DISCARDABLE;
  const auto flag = [](bool isSet, uint64_t bit) { return isSet ? bit : 0; };
  return flag(!(characteristics & kNotLoaded), SHF_ALLOC) |
         flag(characteristics & pe::IMAGE_SCN_MEM_WRITE, SHF_WRITE) |
         flag(characteristics & pe::IMAGE_SCN_MEM_EXECUTE, SHF_EXECINSTR);
}

/// The C runtime calls the pointers in .CRT$XI* for C, and in .CRT$XC* for C++.
bool holdsInitializers(llvm::StringRef name) {
  return name == ".CRT" || name.starts_with(".CRT$XC") || name.starts_with(".CRT$XI");
}

std::string relocationRow(uint64_t place, uint32_t symbol, uint32_t type, int64_t addend) {
  elf::Relocation row{.r_offset = place, .r_info = 0, .r_addend = addend};
  row.setSymbolAndType(symbol, type);
  return bytesOf(row);
}

class Translator {
public:
  Translator(ByteView bytes, const COFFObjectFile &file) : bytes(bytes), file(file) {}

  llvm::Expected<Translation> run() {
    const llvm::object::pe32plus_header *header = file.getPE32PlusHeader();
    result.isLinked = header != nullptr;
    result.isDll = file.getCharacteristics() & pe::IMAGE_FILE_DLL;
    if (header && header->AddressOfEntryPoint != 0)
      result.entryPoint = file.getImageBase() + header->AddressOfEntryPoint;
    KL_CHECK(addSections());
    KL_CHECK(result.isLinked ? addImports() : addSymbolsAndRelocations());
    addFunctionStarts();
    return std::move(result);
  }

private:
  struct RenumberedSymbol {
    uint32_t index = 0;
    bool isImportSlot = false;
  };

  /// Sound tables share no bytes, so damage cannot make us read much more than the file holds.
  llvm::Error spend(uint64_t count) {
    spentBytes += count;
    return spentBytes > 4 * bytes.size() ? fail("its tables overlap") : llvm::Error::success();
  }

  llvm::Error addSections() {
    result.sections.emplace_back();
    uint64_t storedBytes = 0;
    for (const llvm::object::SectionRef &reference : file.sections()) {
      const coff_section *raw = file.getCOFFSection(reference);
      KL_TRY(const llvm::StringRef name, file.getSectionName(raw));
      KL_CHECK(spend(name.size()));
      elf::Section section{wholeName(name, result.isLinked),
                           holdsInitializers(name) ? SHT_INIT_ARRAY : SHT_PROGBITS,
                           flagsOf(raw->Characteristics)};
      section.address = result.isLinked ? file.getImageBase() + raw->VirtualAddress : 0;
      section.size =
          result.isLinked && raw->VirtualSize != 0 ? raw->VirtualSize : raw->SizeOfRawData;
      const uint64_t stored = std::min<uint64_t>(raw->SizeOfRawData, section.size);
      if (raw->PointerToRawData != 0 && stored != 0) {
        KL_TRY(section.bytes,
               within("section " + name, bytes.slice(raw->PointerToRawData, stored)));
      }
      storedBytes += section.bytes.size();
      result.sections.push_back(section);
    }
    return storedBytes > bytes.size() ? fail("its sections overlap") : llvm::Error::success();
  }

  void addTable(uint32_t type, std::string contents, uint32_t link = 0, uint32_t info = 0) {
    result.sections.push_back({.name = "",
                               .type = type,
                               .link = link,
                               .info = info,
                               .bytes = ByteView(result.tables.emplace_back(std::move(contents)))});
  }

  uint32_t addName(llvm::StringRef name) {
    const uint32_t offset = names.size();
    names.append(name).push_back('\0');
    return offset;
  }

  uint32_t addSymbol(const elf::Symbol &symbol, uint32_t section) {
    symbols += bytesOf(symbol);
    sectionIndices += bytesOf(section);
    return symbols.size() / sizeof symbol - 1;
  }

  void addSymbolTable(uint32_t type) {
    addTable(SHT_STRTAB, std::move(names));
    addTable(type, std::move(symbols), result.sections.size() - 1);
    addTable(SHT_SYMTAB_SHNDX, std::move(sectionIndices));
  }

  // A linked file.

  /// From an address, which counts from the file's base, to the end of its section.
  ByteView bytesAt(uint64_t relative) const {
    const llvm::ArrayRef<elf::Section> sections = result.sections;
    const uint64_t address = file.getImageBase() + relative;
    // The loader wants the sections in the order of their addresses.
    const auto *after = std::ranges::upper_bound(sections, address, {}, &elf::Section::address);
    return after == sections.begin() ? ByteView()
                                     : after[-1].bytes.from(address - after[-1].address);
  }

  llvm::Error addImportsFrom(uint32_t library, uint32_t lookup, uint32_t slots) {
    KL_TRY(const llvm::StringRef libraryName, bytesAt(library).string(0));
    KL_CHECK(spend(libraryName.size()));
    result.importedLibraries.push_back(libraryName);
    for (uint64_t at = 0;; at += 8) {
      KL_TRY(const auto entry, bytesAt(lookup).read<uint64_t>(at));
      if (entry == 0)
        return llvm::Error::success();
      llvm::StringRef name;
      if (entry >> 63 == 0) {
        KL_TRY(name, bytesAt(entry).string(2));
      }
      KL_CHECK(spend(name.size() + sizeof entry));
      elf::Symbol symbol{};
      symbol.st_name = addName(name);
      symbol.setBinding(STB_GLOBAL);
      slotRelocations += relocationRow(file.getImageBase() + slots + at, addSymbol(symbol, 0),
                                       R_X86_64_JUMP_SLOT, 0);
    }
  }

  template <class Row, class Visit> llvm::Error forEachRow(uint32_t directory, Visit visit) const {
    const llvm::object::data_directory *place = file.getDataDirectory(directory);
    for (uint64_t at = 0; place && place->RelativeVirtualAddress != 0; at += sizeof(Row)) {
      KL_TRY(const auto row, bytesAt(place->RelativeVirtualAddress).read<Row>(at));
      if (bytesOf(row).find_first_not_of('\0') == std::string::npos)
        break;
      KL_CHECK(visit(row));
    }
    return llvm::Error::success();
  }

  /// The table for unwinding has a row of u32 start, end and description for each part of each
  /// function that is no leaf.
  void addFunctionStarts() {
    const llvm::object::data_directory *place = file.getDataDirectory(pe::EXCEPTION_TABLE);
    const ByteView rows(
        place ? bytesAt(place->RelativeVirtualAddress).text().take_front(place->Size) : "");
    for (uint64_t at = 0; rows.holds(at, 12); at += 12) {
      const auto [start, end, description] = rows.readOr<std::array<uint32_t, 3>>(at, {});
      if (!(bytesAt(description).readOr<uint8_t>(0, 0) >> 3 & llvm::Win64EH::UNW_ChainInfo))
        result.functionStarts.push_back(file.getImageBase() + start);
      if (const uint64_t leaf = llvm::alignTo(end, 16); leaf < rows.readOr<uint32_t>(at + 12, 0))
        result.functionStarts.push_back(file.getImageBase() + leaf);
    }
  }

  llvm::Error addImports() {
    using Row = llvm::object::coff_import_directory_table_entry;
    using DelayedRow = llvm::object::delay_import_directory_table_entry;
    addName("");
    addSymbol({}, 0);
    KL_CHECK(within("imports", forEachRow<Row>(pe::IMPORT_TABLE, [&](const Row &row) {
                      // Until they are filled in, the slots repeat the lookup table.
                      return addImportsFrom(row.NameRVA,
                                            row.ImportLookupTableRVA ? row.ImportLookupTableRVA
                                                                     : row.ImportAddressTableRVA,
                                            row.ImportAddressTableRVA);
                    })));
    KL_CHECK(within("delayed imports",
                    forEachRow<DelayedRow>(pe::DELAY_IMPORT_DESCRIPTOR, [&](const DelayedRow &row) {
                      return addImportsFrom(row.Name, row.DelayImportNameTable,
                                            row.DelayImportAddressTable);
                    })));
    addSymbolTable(SHT_DYNSYM);
    addTable(SHT_RELA, std::move(slotRelocations));
    result.sections.back().flags = SHF_ALLOC; // For the loader to apply, though it has no address.
    return llvm::Error::success();
  }

  // An object.

  /// `names` starts with a copy of the file's own table, so long names keep their offsets.
  uint32_t nameOf(llvm::object::COFFSymbolRef raw) {
    llvm::StringRef name(raw.getShortName(), pe::NameSize);
    if (raw.isFileRecord()) { // The name is in the records that follow.
      const uint64_t offset = static_cast<const char *>(raw.getRawPtr()) - bytes.data();
      name = bytes.text().substr(offset + file.getSymbolTableEntrySize(),
                                 file.getSymbolTableEntrySize() * raw.getNumberOfAuxSymbols());
    } else if (raw.getStringTableOffset().Zeroes == 0) {
      return raw.getStringTableOffset().Offset;
    }
    return addName(name.split('\0').first);
  }

  RenumberedSymbol translateSymbol(llvm::object::COFFSymbolRef raw) {
    constexpr llvm::StringLiteral kSlotPrefix = "__imp_";
    const uint32_t section = std::max(raw.getSectionNumber(), 0);
    const coff_section *home =
        llvm::expectedToOptional(file.getSection(raw.getSectionNumber())).value_or(nullptr);
    const bool isMerged = home && (home->Characteristics & pe::IMAGE_SCN_LNK_COMDAT);
    elf::Symbol symbol{nameOf(raw), 0, STV_HIDDEN, SHN_XINDEX, raw.getValue(), 0};
    if (!home)
      symbol.st_shndx = raw.isAnyUndefined() || raw.isCommon() ? SHN_UNDEF : SHN_ABS;
    if (raw.isExternal() || raw.isWeakExternal())
      symbol.setBinding(isMerged ? STB_WEAK : STB_GLOBAL);
    if (raw.isFileRecord() || raw.getComplexType() == pe::IMAGE_SYM_DTYPE_FUNCTION)
      symbol.setType(raw.isFileRecord() ? STT_FILE : STT_FUNC);
    const bool isSlot = !home && ByteView(names).from(symbol.st_name).startsWith(kSlotPrefix);
    if (isSlot)
      symbol.st_name += kSlotPrefix.size();
    return {addSymbol(symbol, section), isSlot};
  }

  /// An addend is stored at its place, and a distance counts from the end of its instruction.
  std::string translateRelocation(const llvm::object::coff_relocation &raw, RenumberedSymbol symbol,
                                  ByteView section) const {
    const uint64_t place = raw.VirtualAddress;
    if (raw.Type == pe::IMAGE_REL_AMD64_ADDR64)
      return relocationRow(place, symbol.index, R_X86_64_64, section.readOr<int64_t>(place, 0));
    if (raw.Type < pe::IMAGE_REL_AMD64_REL32 || raw.Type > pe::IMAGE_REL_AMD64_REL32_5)
      return "";
    return relocationRow(
        place, symbol.index, symbol.isImportSlot ? R_X86_64_GOTPCREL : R_X86_64_PC32,
        int64_t{section.readOr<int32_t>(place, 0)} - 4 - (raw.Type - pe::IMAGE_REL_AMD64_REL32));
  }

  llvm::Error addSymbolsAndRelocations() {
    names = file.getStringTable().str() + '\0';
    addSymbol({}, 0);
    // ELF has the source file first, and then the local symbols.
    std::vector<RenumberedSymbol> renumbered(file.getNumberOfSymbols());
    for (const int turn : {0, 1, 2}) {
      for (uint64_t index = 0; index < renumbered.size(); ++index) {
        KL_TRY(const llvm::object::COFFSymbolRef raw, file.getSymbol(index));
        if (turn == (raw.isFileRecord() ? 0 : raw.isExternal() || raw.isWeakExternal() ? 2 : 1))
          renumbered[index] = translateSymbol(raw);
        index += raw.getNumberOfAuxSymbols();
      }
    }
    addSymbolTable(SHT_SYMTAB);
    for (const auto [index, reference] : llvm::enumerate(file.sections())) {
      const elf::Section target = result.sections[index + 1];
      const auto relocations = file.getRelocations(file.getCOFFSection(reference));
      if (!(target.flags & SHF_ALLOC) || relocations.empty())
        continue;
      if (!relocations.data())
        return fail("the relocations of section {0} are not in the file", target.name);
      KL_CHECK(spend(relocations.size() * sizeof relocations[0]));
      std::string rows;
      for (const llvm::object::coff_relocation &raw : relocations)
        if (raw.SymbolTableIndex < renumbered.size())
          rows += translateRelocation(raw, renumbered[raw.SymbolTableIndex], target.bytes);
      addTable(SHT_RELA, std::move(rows), 0, index + 1);
    }
    return llvm::Error::success();
  }

  ByteView bytes;
  const COFFObjectFile &file;
  Translation result;
  uint64_t spentBytes = 0;

  std::string names;
  std::string symbols;
  std::string sectionIndices;
  std::string slotRelocations;
};

} // namespace

bool isWindowsFile(ByteView start) {
  // LLVM takes any two zero bytes for an object of no particular machine.
  return start.startsWith(kWindowsMagic) ||
         (llvm::identify_magic(start.text()) == llvm::file_magic::coff_object &&
          (start.readOr<uint16_t>(0, 0) != 0 || start.readOr<uint16_t>(2, 0) == 0xffff));
}

llvm::Expected<Translation> translate(ByteView bytes) {
  constexpr model::Cause kDamaged = model::Cause::DamagedWindowsFile;
  if (bytes.startsWith(kWindowsMagic) &&
      !bytes.from(bytes.readOr<uint32_t>(0x3c, 0)).startsWith("PE"))
    return because(kDamaged, fail("it has no PE header"));
  KL_TRY(const auto file, because(kDamaged, COFFObjectFile::create({bytes.text(), ""})));
  if (file->getMachine() != pe::IMAGE_FILE_MACHINE_AMD64 || file->getPE32Header())
    return fail(model::Cause::OtherWindowsFlavour);
  // LLVM goes on without the symbols, as a linked file can.
  if (!file->getPE32PlusHeader() && file->getPointerToSymbolTable() != 0 &&
      file->getSymbolTable() == 0)
    return because(kDamaged, fail("its symbols are not in the file"));
  return because(kDamaged, Translator(bytes, *file).run());
}

} // namespace kernlink::coff
