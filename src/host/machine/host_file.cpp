#include "host/machine/host_file.h"

#include "formats/coff.h"
#include "formats/signatures.h"
#include "host/machine/initializer_tables.h"
#include "support/limits.h"
#include "support/unread.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::host {

using namespace llvm::ELF;

bool HostFile::isOne(ByteView start) {
  return start.startsWith(kElfMagic) || coff::isWindowsFile(start);
}

llvm::Expected<HostFile> HostFile::open(ByteView bytes) {
  HostFile file(bytes);
  KL_CHECK(coff::isWindowsFile(bytes) ? file.openWindows() : file.openElf());
  return file;
}

llvm::Error HostFile::openElf() {
  KL_TRY(sections, because(model::Cause::DamagedElf, elf::sections(bytes)));
  uint64_t storedBytes = 0;
  for (const elf::Section &section : sections)
    storedBytes += section.bytes.size();
  if (storedBytes > bytes.size())
    return because(model::Cause::DamagedElf, fail("its sections overlap"));
  traits = Program::Traits::ofElf(bytes);
  neededLibraries = elf::dynamicStrings(sections, DT_NEEDED);
  if (neededLibraries.size() > kMaxNeededLibraries)
    return because(model::Cause::DamagedElf,
                   fail("it needs more libraries than the limit of {0}", kMaxNeededLibraries));
  soname = llvm::join(elf::dynamicStrings(sections, DT_SONAME), "");
  return llvm::Error::success();
}

llvm::Error HostFile::openWindows() {
  KL_TRY(coff::Translation file, coff::translate(bytes));
  traits = {model::System::Windows, EM_X86_64, file.isLinked, file.isLinked && !file.isDll};
  sections = std::move(file.sections);
  neededLibraries = std::move(file.importedLibraries);
  functionStarts = std::move(file.functionStarts);
  translatedTables = std::move(file.tables);
  if (!elf::findSection(sections, SHT_INIT_ARRAY))
    entryPoint = file.entryPoint;
  return llvm::Error::success();
}

model::Cpu HostFile::cpu() const {
  if (traits.machine == EM_X86_64)
    return model::Cpu::X86;
  return traits.machine == EM_AARCH64 ? model::Cpu::Arm : model::Cpu::Unspecified;
}

bool HostFile::hasSection(llvm::StringRef name) const {
  return std::ranges::find(sections, name, &elf::Section::name) != sections.end();
}

InstructionSet *HostFile::instructions() const {
  if (traits.system == model::System::Windows) {
    thread_local const std::unique_ptr<InstructionSet> windows = makeX86(model::System::Windows);
    return windows.get();
  }
  if (cpu() == model::Cpu::X86) {
    thread_local const std::unique_ptr<InstructionSet> x86 = makeX86(model::System::Linux);
    return x86.get();
  }
  if (cpu() == model::Cpu::Arm) {
    thread_local const std::unique_ptr<InstructionSet> aarch64 = makeAArch64();
    return aarch64.get();
  }
  return nullptr;
}

llvm::Expected<Program> HostFile::load() const {
  KL_TRY(Program program, Program::load(bytes, sections, traits));
  program.functionStarts = functionStarts;
  if (entryPoint != 0)
    for (const Program::Table &table : findInitializerTables(program, *instructions(), entryPoint))
      program.addConstructors(table);
  return program;
}

} // namespace kernlink::host
