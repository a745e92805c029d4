#pragma once

#include "formats/elf.h"
#include "inspect/input/file_system.h"

namespace kernlink::loading {

struct Import {
  llvm::StringRef name;
  uint64_t hash;
  const elf::NeededVersion *version; ///< Null if it has none.
};

/// The dynamic symbols of one ELF file, which stays mapped while this lives.
class Symbols {
public:
  Symbols(const input::FileSystem &files, const std::string &path);

  /// Those that are not weak.
  std::vector<Import> imports() const;
  /// Empty unless other files can see the symbol.
  llvm::StringRef exportAt(uint64_t index) const;
  /// The export that starts most like `name`.
  std::string nearestExport(llvm::StringRef name) const;

  input::Contents contents;
  elf::SymbolTable table;
  elf::SymbolVersions versions;
  std::map<unsigned, elf::NeededVersion> neededVersions;
};

/// What a file offers the others. An environment has more files than can be mapped at once, so this
/// keeps only the hashes of the names.
class Exports {
public:
  explicit Exports(const Symbols &symbols);

  /// Whether the loader would bind the import to one of them.
  bool defines(const Import &import) const;
  /// A file with no versions at all satisfies any need.
  bool hasVersion(llvm::StringRef name) const;
  std::string latestVersionLike(llvm::StringRef name) const;

private:
  std::map<unsigned, std::string> versions;
  std::vector<std::pair<uint64_t, uint16_t>> hashes; ///< With their versions, sorted.
};

} // namespace kernlink::loading
