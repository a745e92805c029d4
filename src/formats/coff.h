// Windows files for x86-64, in the terms of ELF. The formats say much the same things, so the code
// that reads a host file needs only one vocabulary.
#pragma once

#include "formats/elf.h"

#include <deque>

namespace kernlink::coff {

/// Whether `start` is that of a DLL, a program or an object, for any processor.
bool isWindowsFile(ByteView start);

struct Translation {
  bool isLinked = false;
  bool isDll = false;
  uint64_t entryPoint = 0; ///< 0 if it has none.
  /// The file's own, at their preferred addresses and with the names that a linker cut made whole.
  /// Tables of symbols and relocations follow them. A linked file's are its imports.
  std::vector<elf::Section> sections;
  std::vector<llvm::StringRef> importedLibraries;
  std::vector<uint64_t> functionStarts; ///< Of a linked file. Neighbouring leaves count as one.
  std::deque<std::string> tables;       ///< What the sections that are not in the file point into.
};

/// The error has a cause.
llvm::Expected<Translation> translate(ByteView bytes);

} // namespace kernlink::coff
