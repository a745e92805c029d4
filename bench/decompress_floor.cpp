// The floor that `check` is measured against: the seconds that all cores take to decompress every
// image.
#include "device/unpacker.h"
#include "inspect/scan/image_sets.h"
#include "support/mapped_file.h"
#include "support/text.h"

#include <llvm/Support/Parallel.h>

namespace {

using namespace kernlink;

llvm::Error printFloor(const char *path) {
  KL_TRY(const std::unique_ptr<MappedFile> file, MappedFile::open(path));
  KL_TRY(const std::vector<elf::Section> sections, elf::sections(file->bytes()));
  std::vector<device::Entry> needs;
  for (const elf::Section &section : sections) {
    if (!scan::mayHoldImageSets(section) || section.name == "__nv_relfatbin")
      continue;
    scan::findImageSets(section, [&](uint64_t, llvm::Expected<packing::ImageSet> found) {
      for (const device::Entry &entry :
           llvm::expectedToOptional(std::move(found)).value_or(packing::ImageSet()).entries)
        if (entry.unpackedBytes != 0 && !entry.declared.isOpaque())
          needs.push_back(entry);
    });
  }
  std::ranges::sort(needs, std::greater(), &device::Entry::unpackedBytes);

  const auto start = std::chrono::steady_clock::now();
  llvm::parallelForEach(needs, [](const device::Entry &entry) {
    if (auto unpacker = llvm::expectedToOptional(device::Unpacker::open(entry)))
      llvm::consumeError(unpacker->all().takeError());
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
