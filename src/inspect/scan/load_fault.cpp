#include "inspect/scan/load_fault.h"

#include "formats/elf.h"

namespace kernlink::scan {

namespace {

using namespace llvm::ELF;

/// glibc fills in a program's DT_DEBUG. Unless the dynamic segment says that it is read-only, it
/// also adds the load address to the entries of a position-independent file.
bool loaderWritesTo(const elf::Segment &dynamic, ByteView bytes) {
  if (elf::header(bytes)->e_type == ET_DYN && (dynamic.p_flags & PF_W))
    return true;
  const ByteView entries(bytes.text().substr(dynamic.p_offset, dynamic.p_filesz));
  for (uint64_t at = 0; const int64_t tag = entries.readOr<int64_t>(at, 0); at += sizeof(Elf64_Dyn))
    if (tag == DT_DEBUG)
      return elf::isProgram(bytes);
  return false;
}

} // namespace

model::LoadFault loadFault(ByteView bytes) {
  constexpr uint64_t kSmallestPage = 4096;
  const std::vector<elf::Segment> segments =
      llvm::expectedToOptional(elf::segments(bytes)).value_or(std::vector<elf::Segment>());
  const auto anyLoaded = [&](auto isIt) {
    return llvm::any_of(segments, [&](const elf::Segment &segment) {
      return segment.p_type == PT_LOAD && isIt(segment);
    });
  };
  if (anyLoaded([](const elf::Segment &segment) {
        return (segment.p_vaddr - segment.p_offset) % kSmallestPage != 0;
      }))
    return model::LoadFault::MisalignedSegment;
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &elf::Segment::p_type);
  if (dynamic != segments.end() && !anyLoaded([&](const elf::Segment &segment) {
        return dynamic->p_vaddr - segment.p_vaddr < segment.p_filesz;
      }))
    return model::LoadFault::UnmappedDynamicSection;
  // Whole pages are mapped, so a writable segment may bring its neighbour's end along.
  if (dynamic != segments.end() && loaderWritesTo(*dynamic, bytes) &&
      !anyLoaded([&](const elf::Segment &segment) {
        return (segment.p_flags & PF_W) &&
               dynamic->p_vaddr + dynamic->p_memsz >
                   llvm::alignDown(segment.p_vaddr, kSmallestPage) &&
               dynamic->p_vaddr < segment.p_vaddr + segment.p_memsz;
      }))
    return model::LoadFault::ReadOnlyDynamicSection;
  return model::LoadFault::None;
}

} // namespace kernlink::scan
