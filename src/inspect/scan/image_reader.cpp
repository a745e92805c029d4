#include "inspect/scan/image_reader.h"

#include "support/limits.h"
#include "support/unread.h"

namespace kernlink::scan {
namespace {

/// Whether it is PTX with the cubin beside it that a compiler assembled from it. That has the same
/// tables, and is far quicker to read.
bool hasTwin(const model::Image &ptx, llvm::ArrayRef<model::Image> images) {
  return ptx.kind == model::ImageKind::Ptx && llvm::any_of(images, [&](const model::Image &image) {
           return image.kind == model::ImageKind::Cubin && image.target.sm == ptx.target.sm &&
                  image.target.suffix == ptx.target.suffix;
         });
}

void readCompressedBundle(Found &found, model::NamePool &names) {
  llvm::Expected<packing::ImageSet> set = packing::split(found.bytes);
  if (!set) {
    found.error = unreadOf(set.takeError());
    return;
  }
  for (const device::Entry &entry : set->entries)
    found.module.images.push_back(device::read(entry, names));
}

} // namespace

void ImageReader::read(Found &found, bool maySkim) {
  if (std::exchange(found.isRead, true) || found.error)
    return;
  if (packing::identify(found.bytes) == packing::Format::CompressedBundle && found.entries.empty())
    return queue.add([&found, &names = names] { readCompressedBundle(found, names); });
  // A copy, as tasks write to the images.
  const std::vector<model::Image> declared = found.module.images;
  for (const auto [index, image] : llvm::enumerate(declared)) {
    const bool isSkimmed = maySkim && options.focus && !options.focus->isPicked(declared, index);
    if (isSkimmed)
      found.skimmed.push_back(index);
    if (!isSkimmed || !hasTwin(image, declared))
      add(found, index, isSkimmed ? device::Depth::Tables : options.depth);
  }
}

void ImageReader::settle(Found &found, const model::Module *registered) {
  if (!found.skimmed.empty() &&
      (!registered || options.focus->needsAll(found.module.images, *registered)))
    for (const size_t index : found.skimmed)
      add(found, index, options.depth);
}

void ImageReader::add(Found &found, size_t index, device::Depth depth) {
  const device::Entry &entry = found.entries[index];
  batch.emplace_back(&found, index, depth);
  // LZ4 is quick, and gains from reading a module's cubins together.
  batchWork +=
      entry.payload.size() / (entry.declared.compression == model::Compression::Lz4 ? 4 : 1);
  // A batch lies in one file, and each image of a kpack entry may be in another.
  if (batchWork >= kMiB || found.module.location.kind == model::Location::KpackEntry)
    flush();
}

void ImageReader::flush() {
  if (batch.empty())
    return;
  batchWork = 0;
  queue.add([batch = std::exchange(batch, {}), &names = names] {
    std::optional<device::SiblingReader> siblings;
    const Found *previous = nullptr;
    for (const auto &[found, index, depth] : batch) {
      if (std::exchange(previous, found) != found)
        siblings.emplace(names);
      const device::Entry &entry = found->entries[index];
      found->module.images[index] = siblings->read(entry, depth);
    }
  });
}

} // namespace kernlink::scan
