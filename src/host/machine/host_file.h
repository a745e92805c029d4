// A file of host code, whatever its format and calling convention. The rest of this folder
// sees only what it gives: sections, a `Program` and an `InstructionSet`.
#pragma once

#include "host/machine/instruction_set.h"

namespace kernlink::host {

class HostFile {
public:
  /// Whether `start` is that of an ELF or Windows file, of any flavour.
  static bool isOne(ByteView start);
  /// The error has a cause.
  static llvm::Expected<HostFile> open(ByteView bytes);

  HostFile(HostFile &&) noexcept = default;
  HostFile &operator=(HostFile &&) = default;

  model::Cpu cpu() const;
  bool hasSection(llvm::StringRef name) const;
  /// This thread's interpreter for its processor and calling convention. Null if we have none.
  InstructionSet *instructions() const;
  /// Its memory before the first constructor runs. The file must outlive it.
  llvm::Expected<Program> load() const;

  ByteView bytes;
  Program::Traits traits;
  /// A Windows file's are translated to ELF's terms, with its symbols and relocations.
  std::vector<elf::Section> sections;
  std::vector<llvm::StringRef> neededLibraries;
  std::string soname;

private:
  explicit HostFile(ByteView bytes) : bytes(bytes) {}
  llvm::Error openElf();
  llvm::Error openWindows();

  uint64_t entryPoint = 0; ///< Only where the constructors must be found from it.
  std::vector<uint64_t> functionStarts;
  std::deque<std::string> translatedTables;
};

} // namespace kernlink::host
