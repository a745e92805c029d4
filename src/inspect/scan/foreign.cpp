#include "inspect/scan/foreign.h"

#include "formats/signatures.h"
#include "packing/bundle.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>

namespace kernlink::scan {

std::optional<model::Cause> foreignKind(ByteView start) {
  using llvm::file_magic;
  if (start.startsWith(llvm::object::ArchiveMagic))
    return model::Cause::NestedArchive;
  if (start.startsWith(kElfMagic) && start.size() > 5 && !start.startsWith(kLittleElf64Magic))
    return model::Cause::OtherElfFlavour;
  const file_magic magic = llvm::identify_magic(start.text());
  if (magic == file_magic::bitcode || magic == file_magic::coff_cl_gl_object)
    return model::Cause::HostIr;
  if (magic >= file_magic::macho_object && magic <= file_magic::macho_file_set)
    return model::Cause::MacOs;
  return std::nullopt;
}

bool mentionsGpuCode(ByteView bytes) {
  const std::string fatBinary = kFatBinaryMagic.str() + '\1'; // With its version.
  return llvm::any_of(
      std::initializer_list<llvm::StringRef>{fatBinary, kBundleMagic, "RegisterFatBinary",
                                             "RegisterLinkedBinary", "offloading.entry", ".nv_fatb",
                                             ".hip_fat", ".hipFatB"},
      [&](llvm::StringRef sign) { return bytes.text().contains(sign); });
}

std::optional<model::Cause> hiddenRegistration(ByteView file,
                                               llvm::ArrayRef<elf::Section> sections) {
  if (sections.empty() && mentionsGpuCode(file))
    return model::Cause::NoSectionHeaders;
  for (const elf::Section &section : sections) {
    if (section.name.starts_with(".gnu.lto_.symtab") && mentionsGpuCode(section.bytes))
      return model::Cause::HostIr;
  }
  return std::nullopt;
}

} // namespace kernlink::scan
