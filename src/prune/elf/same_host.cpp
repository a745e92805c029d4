#include "prune/elf/same_host.h"

#include "formats/signatures.h"
#include "host/registration/runtime.h"
#include "prune/elf/header_room.h"
#include "support/limits.h"

#include <mutex>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

/// Tables with addresses in them are compared by what they mean.
bool mustKeepBytes(const HostFile &file, size_t index) {
  const elf::Section &section = file.sections[index];
  return (section.flags & SHF_ALLOC) && !file.isImageSection(index) &&
         !llvm::is_contained({SHT_RELA, SHT_DYNSYM, SHT_DYNAMIC}, section.type);
}

llvm::Error compareSectionTables(const HostFile &before, const HostFile &after) {
  if (after.sections.size() < before.sections.size())
    return fail("it lost a section");
  for (const auto [index, old] : llvm::enumerate(before.sections)) {
    const elf::Section &now = after.sections[index];
    const bool mayMove = before.isObject() || canMove(old);
    const bool keepsSize = index == before.header.e_shstrndx
                               ? now.bytes.startsWith(old.bytes.text())
                               : old.bytes.size() == now.bytes.size();
    if (old.name != now.name ||
        (!before.isImageSection(index) && (!keepsSize || (old.address != now.address && !mayMove))))
      return fail("section {0} moved, or changed its size", old.name);
  }
  return llvm::Error::success();
}

/// Gives the first section its number back, if a new spacer has taken it.
HostFile numberedAs(const HostFile &before, HostFile after) {
  if (before.sections.size() > kFirstSection && after.sections.size() > before.sections.size() &&
      after.sections[kFirstSection].name != before.sections[kFirstSection].name) {
    std::swap(after.sections[kFirstSection], after.sections.back());
    std::swap(after.sectionHeaders[kFirstSection], after.sectionHeaders.back());
  }
  return after;
}

/// The rights with which the loader maps the byte at `address`, if it does.
std::optional<uint32_t> rightsAt(const HostFile &file, uint64_t address) {
  for (const elf::Segment &segment : file.segments)
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
      return segment.p_flags;
  return std::nullopt;
}

llvm::Error compareRights(const HostFile &before, const HostFile &after) {
  for (const auto [index, section] : llvm::enumerate(before.sections)) {
    if ((section.flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC || section.size == 0 ||
        before.isImageSection(index) || canMove(section))
      continue;
    for (const uint64_t address : {section.address, section.address + section.size - 1})
      if (rightsAt(before, address) != rightsAt(after, address))
        return fail("section {0} is loaded with other rights", section.name);
  }
  return llvm::Error::success();
}

class LinkedComparison {
public:
  LinkedComparison(const HostFile &before, const HostFile &after, const host::Program &old,
                   const host::Program &now)
      : before(before), after(after), old(old), now(now) {}

  llvm::Error compareBytes(Workers &workers) {
    constexpr uint64_t kPieceBytes = 4 * kMiB;
    std::vector<std::pair<size_t, uint64_t>> pieces;
    for (const auto [index, section] : llvm::enumerate(before.sections))
      for (uint64_t at = 0; mustKeepBytes(before, index) && at < section.bytes.size();
           at += kPieceBytes)
        pieces.emplace_back(index, at);
    return workers.forEach(pieces.size(), [&](size_t piece) -> llvm::Error {
      const auto [index, start] = pieces[piece];
      const llvm::StringRef first = before.sections[index].bytes.text().substr(start, kPieceBytes);
      const llvm::StringRef second = after.sections[index].bytes.text().substr(start, kPieceBytes);
      const bool isSame = first == second;
      for (uint64_t at = 0; !isSame && at < first.size(); ++at)
        if (first[at] != second[at])
          KL_CHECK(allowChange(llvm::alignDown(before.sections[index].address + start + at, 8)));
      return llvm::Error::success();
    });
  }

  llvm::Error comparePointers() {
    if (!std::ranges::equal(llvm::make_first_range(old.pointers()),
                            llvm::make_first_range(now.pointers())))
      return fail("it relocates other words");
    for (const auto [first, second] : llvm::zip(old.pointers(), now.pointers()))
      if (first != second)
        KL_CHECK(allowChange(first.first));
    return llvm::Error::success();
  }

  llvm::Error compareSymbols() const {
    for (uint64_t index = 0; index < old.symbols().size(); ++index) {
      const elf::Symbol first = old.symbols()[index];
      const elf::Symbol second = now.symbols()[index];
      const size_t section = first.st_shndx;
      const bool mayMove = section < before.sections.size() &&
                           (before.isImageSection(section) || canMove(before.sections[section]));
      if (mayMove ? first.st_name != second.st_name : bytesOf(first) != bytesOf(second))
        return fail("dynamic symbol {0} changed", index);
    }
    return llvm::Error::success();
  }

  /// An entry that has the address of a section must have that of the same section.
  llvm::Error compareDynamicEntries() const {
    for (const auto [first, second] : llvm::zip(before.sections, after.sections)) {
      for (uint64_t at = 0; first.type == SHT_DYNAMIC && at < first.bytes.size();
           at += sizeof(Elf64_Dyn)) {
        auto expected = first.bytes.readOr(at, Elf64_Dyn{});
        for (const auto [table, moved] : llvm::zip(before.sections, after.sections)) {
          if (isTableTag(expected.d_tag) && canMove(table) && table.size != 0 &&
              table.address == expected.d_un.d_ptr) {
            expected.d_un.d_ptr = moved.address;
            break;
          }
        }
        if (bytesOf(expected) != bytesOf(second.bytes.readOr(at, Elf64_Dyn{})))
          return fail("dynamic entry {0} is wrong", at / sizeof(Elf64_Dyn));
      }
    }
    return llvm::Error::success();
  }

  /// What the output has in memory, to the end of a section, for the set at an offset of the input.
  ByteView setFor(uint64_t offset) const {
    const uint64_t address = before.addressOf(offset);
    const auto move = moves.find(address);
    return now.bytesAt(move == moves.end() ? address : move->second);
  }

private:
  llvm::Error allowChange(uint64_t word) {
    const std::optional<host::Wrapper> first = host::wrapperAt(old, word - kPointerInWrapper);
    const std::optional<host::Wrapper> second = host::wrapperAt(now, word - kPointerInWrapper);
    const std::scoped_lock lock(mutex);
    if (!first || !second ||
        moves.try_emplace(first->images, second->images).first->second != second->images)
      return fail("its host side changed at {0}", old.location(word));
    return llvm::Error::success();
  }

  const HostFile &before;
  const HostFile &after;
  const host::Program &old;
  const host::Program &now;
  std::mutex mutex;
  std::map<uint64_t, uint64_t> moves; ///< The addresses of image sets.
};

} // namespace

llvm::Error compareObjects(ByteView input, ByteView output) {
  if (!elf::header(input))
    return llvm::Error::success();
  KL_TRY(const HostFile before, HostFile::open(input));
  KL_TRY(const HostFile after, HostFile::open(output));
  KL_CHECK(compareSectionTables(before, after));
  for (const auto [index, section] : llvm::enumerate(before.sections))
    if (mustKeepBytes(before, index) && section.bytes.text() != after.sections[index].bytes.text())
      return fail("section {0} changed", section.name);
  return llvm::Error::success();
}

llvm::Error compareLinked(ByteView input, ByteView output, llvm::ArrayRef<model::ByteRange> pinned,
                          model::Binary &binary, Workers &workers) {
  KL_TRY(const HostFile before, HostFile::open(input));
  KL_TRY(const HostFile written, HostFile::open(output));
  const HostFile after = numberedAs(before, written);
  KL_CHECK(compareSectionTables(before, after));
  KL_CHECK(compareRights(before, after));
  const auto traits = host::Program::Traits::ofElf(input);
  KL_TRY(const host::Program old, host::Program::load(input, before.sections, traits));
  KL_TRY(const host::Program now, host::Program::load(output, written.sections, traits));
  LinkedComparison comparison(before, after, old, now);
  KL_CHECK(comparison.compareBytes(workers));
  KL_CHECK(comparison.comparePointers());
  KL_CHECK(comparison.compareSymbols());
  KL_CHECK(comparison.compareDynamicEntries());

  for (const model::ByteRange &range : pinned) {
    const ByteView first(input.text().substr(range.offset, range.size));
    const ByteView second(
        now.bytesAt(before.addressOf(range.offset)).text().take_front(range.size));
    if (first.text() != second.text())
      return fail("images that had to stay at {0:x} did not", range.offset);
  }
  for (model::Module &module : binary.modules) {
    if (module.loading == model::Loading::ByHand || module.location.range.size == 0)
      continue;
    const ByteView set = comparison.setFor(module.location.range.offset);
    if (set.empty())
      return fail("the images in {0} are gone", module.location.text());
    module.location.range = {static_cast<uint64_t>(set.data() - output.data()), set.size()};
  }
  return llvm::Error::success();
}

} // namespace kernlink::prune
