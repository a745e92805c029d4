// The image has a section to itself, and nothing in the object records its size. LLVM writes the
// ELF header, then each section at its alignment, then the section table; so does this.
#include "launcher/compile/clang/splice.h"

#include "formats/elf.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MathExtras.h>

#include <vector>

namespace kernlink::launcher {
namespace {

llvm::StringRef contentsOf(const elf::SectionHeader &section, llvm::StringRef object) {
  return section.sh_type == llvm::ELF::SHT_NOBITS
             ? ""
             : object.substr(section.sh_offset, section.sh_size);
}

} // namespace

std::optional<std::string> spliceImage(llvm::StringRef object, llvm::StringRef placeholder,
                                       llvm::StringRef image) {
  auto sections = llvm::expectedToOptional(elf::sectionHeaders(ByteView(object)));
  if (!sections || sections->empty() || elf::header(ByteView(object))->e_type != llvm::ELF::ET_REL)
    return std::nullopt;
  const size_t copies = object.count(placeholder);
  if (copies == 0)
    return object.str();
  const auto holder = llvm::find_if(*sections, [&](const elf::SectionHeader &section) {
    return contentsOf(section, object) == placeholder;
  });
  if (copies > 1 || holder == sections->end())
    return std::nullopt;

  std::vector<elf::SectionHeader *> following;
  for (elf::SectionHeader &section : *sections)
    if (section.sh_offset > holder->sh_offset)
      following.push_back(&section);
  std::ranges::sort(following, {}, [&](const elf::SectionHeader *section) {
    return std::tuple(section->sh_offset, !contentsOf(*section, object).empty(), section);
  });

  std::string result = (object.take_front(holder->sh_offset) + image).str();
  holder->sh_size = image.size();
  for (elf::SectionHeader *section : following) {
    const llvm::StringRef contents = contentsOf(*section, object);
    result.resize(llvm::alignTo(result.size(), std::max<uint64_t>(section->sh_addralign, 1)));
    section->sh_offset = result.size();
    result += contents;
  }
  const uint64_t table = llvm::alignTo(result.size(), alignof(elf::SectionHeader));
  result.resize(table);
  result.append(reinterpret_cast<const char *>(sections->data()),
                sections->size() * sizeof(elf::SectionHeader));
  std::memcpy(result.data() + offsetof(elf::Header, e_shoff), &table, sizeof table);
  return result;
}

} // namespace kernlink::launcher
