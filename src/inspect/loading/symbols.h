#pragma once

#include "formats/elf.h"
#include "inspect/input/file_system.h"

namespace kernlink::loading {

/// The dynamic symbols of one ELF file.
class Symbols {
public:
  struct Import {
    llvm::StringRef name;
    uint32_t hash;
    const elf::NeededVersion *version; ///< Null if it has none.
  };

  explicit Symbols(input::Contents contents);

  /// Whether the loader would bind the import to one of its symbols.
  bool defines(const Import &import);
  /// One with no versions at all satisfies any need.
  bool hasVersion(llvm::StringRef name) const;
  /// Its symbol or version that starts most like `name`.
  llvm::StringRef nearestSymbol(llvm::StringRef name) const;
  llvm::StringRef latestVersionLike(llvm::StringRef name) const;

  /// Those that are not weak.
  std::vector<Import> imports() const;

  input::Contents contents;
  std::map<unsigned, elf::NeededVersion> neededVersions;

private:
  llvm::StringRef exportAt(uint64_t index) const;

  elf::SymbolTable table;
  elf::SymbolVersions versions;
  std::optional<std::vector<std::pair<uint32_t, uint32_t>>> byHash; ///< With their indices, sorted.
};

} // namespace kernlink::loading
