// The floor that `check` is measured against: the seconds that all cores take to decompress the
// bytes that it cannot do without. Those are all PTX, each cubin's tables, and the whole of a cubin
// whose tables do not tell whether its kernels are hollow, or cannot be found from its start.
#include "device/cubin.h"
#include "device/unpacker.h"
#include "inspect/scan/image_sets.h"
#include "support/mapped_file.h"
#include "support/text.h"

#include <llvm/Support/Parallel.h>

namespace {

using namespace kernlink;

struct Need {
  device::Entry entry;
  uint64_t bytes;
};

llvm::Expected<uint64_t> neededBytes(const device::Entry &entry) {
  KL_TRY(device::Unpacker unpacker, device::Unpacker::open(entry));
  model::NamePool names;
  model::Image image = entry.declared;
  uint64_t tableBytes = 0;
  const bool needsOnlyTables = image.kind == model::ImageKind::Cubin &&
                               device::readCubinPrefix(unpacker, names, image, tableBytes);
  return needsOnlyTables ? tableBytes : unpacker.size();
}

llvm::Error printFloor(const char *path) {
  KL_TRY(const std::unique_ptr<MappedFile> file, MappedFile::open(path));
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(file->bytes()));
  std::vector<Need> needs;
  for (const elf::Section &section : sections) {
    if (!scan::mayHoldImageSets(section) || section.name == "__nv_relfatbin")
      continue;
    scan::findImageSets(section, [&](uint64_t, llvm::Expected<packing::ImageSet> found) {
      for (const device::Entry &entry :
           llvm::expectedToOptional(std::move(found)).value_or(packing::ImageSet()).entries)
        if (entry.unpackedBytes != 0 && !entry.declared.isOpaque())
          needs.push_back({entry, llvm::expectedToOptional(neededBytes(entry)).value_or(0)});
    });
  }
  std::ranges::sort(needs, std::greater(), &Need::bytes);

  const auto start = std::chrono::steady_clock::now();
  llvm::parallelForEach(needs, [](const Need &need) {
    if (auto unpacker = llvm::expectedToOptional(device::Unpacker::open(need.entry)))
      llvm::consumeError(unpacker->prefix(need.bytes).takeError());
  });
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  llvm::outs() << seconds.count() << "\n";
  return llvm::Error::success();
}

} // namespace

int main(int argc, char **argv) {
  if (llvm::Error error =
          argc == 2 ? printFloor(argv[1]) : fail("usage: decompress-floor LIBRARY")) {
    printError(llvm::toString(std::move(error)));
    return kExitNotChecked;
  }
}
