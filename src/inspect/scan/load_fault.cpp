#include "inspect/scan/load_fault.h"

#include "formats/elf.h"

namespace kernlink::scan {

model::LoadFault loadFault(ByteView bytes) {
  using namespace llvm::ELF;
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
  return model::LoadFault::None;
}

} // namespace kernlink::scan
