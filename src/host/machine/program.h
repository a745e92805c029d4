#pragma once

#include "formats/elf.h"
#include "model/target.h"

#include <deque>

namespace kernlink::host {

/// An integer or address, unless the file does not fix it.
using Value = std::optional<uint64_t>;

/// A host file's memory as the loader would leave it, before any constructor has run.
/// A symbol from another file has an address of its own, at which there is only a name.
class Program {
public:
  struct Region {
    uint64_t address;
    uint64_t size;
    ByteView bytes; ///< Shorter than `size` where the rest is zeros.
    const elf::Section *section;

    bool isCode() const { return section->flags & llvm::ELF::SHF_EXECINSTR; }
  };

  /// What the file's header says, in any format.
  struct Traits {
    static Traits ofElf(ByteView file);

    model::System system = model::System::Linux;
    uint16_t machine = 0; ///< As ELF numbers it.
    bool isLinked = false;
    bool isProgram = false;
  };

  /// The addresses of an array of pointers to functions.
  struct Table {
    uint64_t start;
    uint64_t end;
  };

  /// `file` and `sections` must outlive the result.
  static llvm::Expected<Program> load(ByteView file, llvm::ArrayRef<elf::Section> sections,
                                      const Traits &traits);
  /// For constructors that no section of their own gives away. They run in the order of the calls.
  void addConstructors(Table table) { constructorTables.push_back(table); }

  /// Where functions start, if the file has a table of that which is no ELF section.
  llvm::ArrayRef<uint64_t> functionStarts;

  uint16_t machine() const { return traits.machine; }
  bool isObject() const { return !traits.isLinked; }
  bool isProgram() const { return traits.isProgram; }
  bool isForWindows() const { return traits.system == model::System::Windows; }
  ByteView bytes() const { return file; }
  llvm::ArrayRef<Region> regions() const { return sortedRegions; }
  llvm::ArrayRef<elf::Section> sections() const { return allSections; }
  const Region *regionAt(uint64_t address) const;

  /// The bytes from `address` to the end of its section.
  ByteView bytesAt(uint64_t address) const;
  Value read(uint64_t address, unsigned size) const;
  /// Whether the bytes there stay as the loader left them.
  bool isConstant(uint64_t address) const;
  std::optional<llvm::StringRef> stringAt(Value address) const;
  std::optional<uint64_t> fileOffset(uint64_t address) const;
  /// ".text+0x4c".
  std::string location(uint64_t address) const;

  /// What the linker or loader resolves by name: .symtab in an object, else .dynsym.
  const elf::SymbolTable &symbols() const { return linkSymbols; }
  /// The address of symbol `index` of `table`.
  uint64_t addressOf(const elf::SymbolTable &table, uint64_t index) const;
  std::optional<llvm::StringRef> importAt(uint64_t address) const;
  /// Whether this file reaches the symbol by name, so that another definition can win.
  bool isBoundByName(uint64_t index) const { return isObject() || boundByName[index]; }

  /// Each address at which the loader writes a pointer, with that pointer.
  llvm::ArrayRef<std::pair<uint64_t, uint64_t>> pointers() const { return loaderWrites; }
  /// In the order in which they run.
  std::vector<Value> constructors() const;

private:
  static constexpr uint64_t kImportBytes = 16;

  llvm::Error layOutLinked();
  llvm::Error layOutObject();
  void relocate(const elf::Section &relocations, uint64_t gotAddress);

  ByteView file;
  Traits traits;
  std::vector<Table> constructorTables;
  llvm::ArrayRef<elf::Section> allSections;
  elf::SymbolTable linkSymbols;
  std::vector<Region> sortedRegions;
  uint64_t importBase = 0;
  NameReader strings;

  std::vector<std::pair<uint64_t, uint64_t>> loaderWrites; ///< Address and pointer, sorted.
  std::vector<bool> boundByName;

  std::vector<uint64_t> sectionAddresses; ///< Objects only, as are these copies.
  std::deque<std::string> relocatedBytes;
};

} // namespace kernlink::host
