// A row, by llvm/Frontend/Offloading/Utility.h:
//   u64 0, u16 version, u16 producer, u32 flags, ptr handle, ptr name, u64 size, u64 data, ptr aux
// Before LLVM 21, CUDA and HIP each had a section of their own. Before 20, its rows were shorter:
//   ptr handle, ptr name, u64 size, u32 flags, u32 data
#include "host/registration/offload_table.h"
#include "formats/signatures.h"

namespace kernlink::host {

llvm::Expected<model::Module> readOffloadTable(const Program &program, model::NamePool &names) {
  constexpr uint64_t kOpenMpProducer = 1;
  constexpr uint64_t kKindMask = 7; // 0 kernel or variable, 1 managed, 2 surface, 3 texture
  constexpr uint64_t kExternFlag = 8;

  model::Module module{.loading = model::Loading::BeforeLink};
  for (const Program::Region &region : program.regions()) {
    if (!isOffloadTable(region.section->name))
      continue;
    const bool isOld =
        region.section->name != kOffloadTableSection &&
        (program.read(region.address, 8) != 0 || program.read(region.address + 8, 2) != 1);
    const uint64_t rowBytes = isOld ? 32 : 56;
    const uint64_t handleAt = isOld ? 0 : 16;
    for (uint64_t at = 0; region.bytes.holds(at, rowBytes); at += rowBytes) {
      const auto field = [&](uint64_t offset, unsigned size) {
        return program.read(region.address + at + offset, size).value_or(0);
      };
      const uint64_t flags = field(isOld ? 24 : 12, 4);
      if ((!isOld && field(10, 2) == kOpenMpProducer) || (flags & kKindMask) > 1 ||
          (flags & kExternFlag))
        continue;
      const std::optional<llvm::StringRef> name = program.stringAt(field(handleAt + 8, 8));
      if ((!isOld && (field(0, 8) != 0 || field(8, 2) != 1)) || !name)
        return fail("the row at {0} is in an unknown form", program.location(region.address + at));
      const uint64_t size = field(handleAt + 16, 8);
      (size == 0 ? module.kernels : module.variables)
          .push_back({.name = names.intern(*name), .size = size, .handle = field(handleAt, 8)});
    }
  }
  return module;
}

} // namespace kernlink::host
