#include "prune/elf/placement.h"

#include "support/limits.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace kernlink::prune {

using namespace llvm::ELF;

namespace {

/// x86-64 has one size of page, and more alignment only invites huge ones. AArch64 has several.
uint64_t unitOf(const HostFile &file) {
  uint64_t ofSegments = kSmallestPage;
  for (const elf::Segment &segment : file.segments)
    if (segment.p_type == PT_LOAD)
      ofSegments = std::max(ofSegments, segment.p_align);
  uint64_t ofSections = kSmallestPage;
  for (const elf::Section &section : file.sections)
    ofSections = std::max(ofSections, std::bit_floor(section.alignment));
  return file.header.e_machine == EM_X86_64 ? std::min(ofSections, ofSegments) : ofSegments;
}

/// The end of a section, with the padding that aligns the next.
uint64_t paddedEnd(const HostFile &file, size_t index) {
  const uint64_t end = file.sections[index].address + file.sections[index].size;
  const elf::Section *next = nullptr;
  for (const elf::Section &other : file.sections)
    if ((other.flags & SHF_ALLOC) && other.address >= end &&
        (!next || other.address < next->address))
      next = &other;
  const bool isPadding = next && next->address - end < next->alignment &&
                         llvm::any_of(
                             file.segments,
                             [&](const elf::Segment &load) {
                               return load.p_type == PT_LOAD && load.p_vaddr < end &&
                                      next->address < load.p_vaddr + load.p_filesz;
                             });
  return isPadding ? next->address : end;
}

void packSection(const HostFile &file, size_t section, llvm::MutableArrayRef<StoredSet> all,
                 Placement &placement) {
  std::vector<StoredSet *> movable;
  std::vector<Gap> gaps{{section, file.sections[section].address, paddedEnd(file, section)}};
  for (StoredSet &set : all) {
    if (set.section == section && set.isPinned)
      gaps.push_back({section, set.address + set.contents.size(),
                      std::exchange(gaps.back().end, set.address)});
    else if (set.section == section)
      movable.push_back(&set);
  }

  auto next = movable.begin();
  for (Gap &gap : gaps) {
    for (; next != movable.end(); ++next) {
      const uint64_t address = llvm::alignTo(gap.begin, (*next)->alignment);
      if (address + (*next)->contents.size() > gap.end)
        break;
      (*next)->newAddress = address;
      gap.begin = address + (*next)->contents.size();
    }
  }
  // Tools look at one section of each name, so it moves whole if it can.
  if (next != movable.end() && gaps.size() == 1) {
    next = movable.begin();
    gaps[0].begin = file.sections[section].address;
  }
  placement.evicted.insert(placement.evicted.end(), next, movable.end());
  llvm::copy_if(gaps, std::back_inserter(placement.gaps),
                [](const Gap &gap) { return gap.begin < gap.end; });
}

/// The loader makes a range such as PT_GNU_RELRO's read-only, and fails if it has a hole.
bool isClaimed(const HostFile &file, const Gap &gap) {
  return llvm::any_of(file.segments, [&](const elf::Segment &segment) {
    return segment.p_type != PT_LOAD && segment.p_memsz != 0 && segment.p_vaddr < gap.end &&
           gap.begin < segment.p_vaddr + segment.p_memsz;
  });
}

std::vector<elf::Segment> splitAt(llvm::ArrayRef<elf::Segment> segments, std::vector<Gap> gaps) {
  std::ranges::sort(gaps, {}, &Gap::begin);
  std::vector<elf::Segment> result;
  for (elf::Segment rest : segments) {
    bool isSplit = false;
    for (const Gap &gap : gaps) {
      if (rest.p_type != PT_LOAD || gap.cut == 0 || gap.begin < rest.p_vaddr ||
          gap.end > rest.p_vaddr + rest.p_filesz)
        continue;
      isSplit = true;
      elf::Segment front = rest;
      front.p_filesz = front.p_memsz = gap.begin - rest.p_vaddr;
      if (front.p_memsz != 0)
        result.push_back(front);
      const uint64_t skipped = gap.end - rest.p_vaddr;
      rest.p_offset += skipped;
      rest.p_vaddr += skipped;
      rest.p_paddr += skipped;
      rest.p_filesz -= skipped;
      rest.p_memsz -= skipped;
    }
    if (!isSplit || rest.p_memsz != 0)
      result.push_back(rest);
  }
  return result;
}

/// Cuts the first `holes` gaps, if the program headers for that can be had.
std::optional<Placement> withHoles(const HostFile &file, Placement placement, size_t holes) {
  const auto cut = [&] {
    for (Gap &gap : llvm::MutableArrayRef(placement.gaps).take_front(holes))
      gap.cut = isClaimed(file, gap) ? 0 : llvm::alignDown(gap.end - gap.begin, placement.unit);
    placement.segments = splitAt(file.segments, placement.gaps);
  };
  cut();
  const size_t count = placement.segments.size() + !placement.evicted.empty();
  const std::optional<Block> block =
      blockBehindHeaders(file, count - std::min(count, file.segments.size()));
  if (!block)
    return std::nullopt;
  placement.block = *block;
  if (block->size == 0 || !placement.evicted.empty())
    return placement;

  Gap &largest = placement.gaps.front();
  placement.blockSection = largest.section;
  placement.blockAddress = block->placeFrom(largest.begin);
  largest.begin = placement.blockAddress + block->size;
  if (largest.begin + placement.unit > largest.end)
    return std::nullopt;
  cut();
  return placement.segments.size() <= count ? std::optional(placement) : std::nullopt;
}

} // namespace

llvm::Expected<Placement> place(const HostFile &file, llvm::MutableArrayRef<StoredSet> sets) {
  Placement placement{unitOf(file)};
  std::set<size_t> changed;
  for (const StoredSet &set : sets)
    if (set.isChanged && changed.insert(set.section).second)
      packSection(file, set.section, sets, placement);

  std::ranges::stable_sort(placement.gaps, std::greater(),
                           [](const Gap &gap) { return gap.end - gap.begin; });
  for (size_t holes = std::min(placement.gaps.size(), kMaxPrunedHoles) + 1; holes-- > 0;)
    if (std::optional<Placement> result = withHoles(file, placement, holes))
      return std::move(*result);
  return fail("its images grow, and it has no room for the program header that they need");
}

} // namespace kernlink::prune
