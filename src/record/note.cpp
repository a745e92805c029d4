//   note:  u32 size of the name, u32 size of the record, u32 type 1, "kernlink\0", the record
// The name and the record are each padded to four bytes.
#include "record/note.h"

#include "formats/elf.h"
#include "record/encoding.h"
#include "record/summary.h"
#include "support/byte_writing.h"
#include "support/input_file.h"
#include "support/limits.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

namespace kernlink::record {
namespace {

using NoteHead = llvm::ELF::Elf64_Nhdr;

constexpr llvm::StringRef kOwner("kernlink\0", 9);
constexpr uint32_t kNoteType = 1;
constexpr uint64_t kNoteAlignment = 4;

llvm::Error readNotes(const elf::Section &section, uint64_t &bytesLeft, Records &records) {
  for (uint64_t at = 0; at < section.bytes.size();) {
    KL_TRY(const NoteHead head, section.bytes.read<NoteHead>(at));
    KL_TRY(const ByteView owner, section.bytes.slice(at + sizeof head, head.n_namesz));
    at = llvm::alignTo(at + sizeof head + head.n_namesz, kNoteAlignment);
    KL_TRY(const ByteView contents, section.bytes.slice(at, head.n_descsz));
    at = llvm::alignTo(at + head.n_descsz, kNoteAlignment);
    if (owner.text() != kOwner || head.n_type != kNoteType)
      return fail("it is damaged");
    KL_TRY(records.all.emplace_back(), decode(contents, bytesLeft));
  }
  return llvm::Error::success();
}

llvm::Error markWhatCrossesFiles(llvm::ArrayRef<elf::Section> sections, Records &records) {
  KL_TRY(const elf::SymbolTable table, elf::SymbolTable::find(sections, llvm::ELF::SHT_DYNSYM));
  llvm::StringSet<> exported;
  llvm::StringSet<> imported;
  for (uint64_t index = 1; index < table.size(); ++index) {
    KL_TRY(const llvm::StringRef name, table.name(table[index]));
    (table[index].st_shndx == llvm::ELF::SHN_UNDEF ? imported : exported)
        .insert(withoutStubMark(name));
  }
  // A program defines its own copy of a variable that it takes from a library, and for HIP a
  // kernel's handle is a variable too.
  for (const elf::Section &section : sections)
    if (section.type == llvm::ELF::SHT_RELA && (section.flags & llvm::ELF::SHF_ALLOC))
      elf::forEachRelocation(section, [&](const elf::Relocation &relocation) {
        if (relocation.getType() == llvm::ELF::R_X86_64_COPY ||
            relocation.getType() == llvm::ELF::R_AARCH64_COPY)
          if (const auto name = llvm::expectedToOptional(table.name(table[relocation.getSymbol()])))
            imported.insert(*name);
      });
  for (Record &record : records.all)
    for (Entry &entry : record.entries)
      entry.crossesFiles = (entry.isUse() ? imported : exported).contains(entry.name);
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::string> noteOf(const Record &record) {
  KL_TRY(const std::string contents, encode(record));
  const NoteHead head{kOwner.size(), static_cast<uint32_t>(contents.size()), kNoteType};
  return bytesOf(head) + padded(kOwner.str(), kNoteAlignment) + padded(contents, kNoteAlignment);
}

/// All that is there keeps its place and its index. The names and the section table are written
/// anew, in the place of the old ones if those came last.
std::optional<std::string> withNote(llvm::StringRef object, llvm::StringRef note) {
  std::optional<elf::Header> header = elf::header(ByteView(object));
  auto sections = llvm::expectedToOptional(elf::sectionHeaders(ByteView(object)));
  if (!header || header->e_type != llvm::ELF::ET_REL || !sections || sections->empty())
    return std::nullopt;
  const uint32_t namesIndex =
      header->e_shstrndx == llvm::ELF::SHN_XINDEX ? sections->front().sh_link : header->e_shstrndx;
  if (namesIndex >= sections->size())
    return std::nullopt;
  elf::SectionHeader &names = (*sections)[namesIndex];
  const std::string allNames =
      (object.substr(names.sh_offset, names.sh_size) + kNoteSection).str() + '\0';
  uint64_t end = sizeof *header;
  for (const elf::SectionHeader &section : llvm::drop_begin(*sections))
    if (&section != &names && section.sh_type != llvm::ELF::SHT_NOBITS)
      end = std::max(end, section.sh_offset + section.sh_size);

  std::string result = padded(object.take_front(end).str(), kNoteAlignment);
  elf::SectionHeader added{};
  added.sh_name = names.sh_size;
  added.sh_type = llvm::ELF::SHT_NOTE;
  added.sh_flags = llvm::ELF::SHF_ALLOC;
  added.sh_offset = result.size();
  added.sh_size = note.size();
  added.sh_addralign = kNoteAlignment;
  result += note;
  names.sh_offset = result.size();
  names.sh_size = allNames.size();
  result = padded(result + allNames, alignof(elf::SectionHeader));

  sections->push_back(added);
  const bool isCountLarge = sections->size() >= llvm::ELF::SHN_LORESERVE;
  header->e_shnum = isCountLarge ? 0 : sections->size();
  sections->front().sh_size = isCountLarge ? sections->size() : 0;
  header->e_shoff = result.size();
  for (const elf::SectionHeader &section : *sections)
    result += bytesOf(section);
  return result.replace(0, sizeof *header, bytesOf(*header));
}

llvm::Error addNote(const std::string &path, llvm::StringRef note) {
  if (!llvm::sys::fs::is_regular_file(path))
    return llvm::Error::success();
  KL_TRY(const std::string object, readFile(path));
  const std::optional<std::string> changed = withNote(object, note);
  return changed ? writeFiles({{path, *changed}}) : llvm::Error::success();
}

std::string assemblyFor(llvm::StringRef note) {
  std::string text =
      format(".pushsection {0},\"a\",%note\n.balign {1}", kNoteSection, kNoteAlignment);
  constexpr size_t kBytesPerLine = 32;
  for (const auto [index, byte] : llvm::enumerate(note.bytes()))
    text += (index % kBytesPerLine == 0 ? "\n.byte " : ",") + std::to_string(byte);
  return text + "\n.popsection\n";
}

llvm::Expected<Records> readRecords(ByteView file) {
  Records records;
  const std::optional<elf::Header> header = elf::header(file);
  if (!header)
    return records;
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(file));
  uint64_t bytesLeft = kMaxLinkRecordBytes;
  for (const elf::Section &section : sections)
    if (section.name == kNoteSection)
      KL_CHECK(within("cannot read a link record", readNotes(section, bytesLeft, records)));
  if (!records.all.empty() && header->e_type != llvm::ELF::ET_REL)
    KL_CHECK(markWhatCrossesFiles(sections, records));
  return records;
}

} // namespace kernlink::record
