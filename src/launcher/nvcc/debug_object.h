// The object that a probe compiles to: what it defines, and what refers to what.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <map>

namespace kernlink::nvcc {

/// A section, and an offset in it.
using Address = std::pair<uint64_t, uint64_t>;

class DebugObject {
public:
  struct Symbol {
    llvm::StringRef name;
    uint8_t binding = 0;
    llvm::StringRef sectionName = {};
    /// Invalid if the debug information does not describe it.
    llvm::DWARFDie definition = {};
  };

  struct Reference {
    Address from;
    /// In code, the offset may be a few bytes off. The section is 0 if it is undefined.
    Address to;
    llvm::StringRef symbol;
    bool isCall = false;
  };

  static llvm::Expected<DebugObject> open(const std::string &path);

  /// The file and line of the code at an address; line 0 if there is none.
  llvm::DILineInfo lineAt(Address address) const;

  /// The functions and variables that it defines.
  std::map<Address, Symbol> symbols;
  /// Those of code and data, without the tables for unwinding.
  std::vector<Reference> references;
  /// The symbols that it refers to and does not define. GCC describes each, and Clang none.
  std::map<llvm::StringRef, llvm::DWARFDie> undefined;
  /// The variables for which GCC gives a value in place of an address.
  std::vector<llvm::DWARFDie> constants;

private:
  llvm::Error readTables();
  void findDefinitions();

  llvm::object::OwningBinary<llvm::object::ObjectFile> file;
  std::unique_ptr<llvm::DWARFContext> dwarf;
};

} // namespace kernlink::nvcc
