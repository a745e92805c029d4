#include "inspect/scan/image_reader.h"

#include "support/limits.h"
#include "support/unread.h"

#include <llvm/ADT/DenseSet.h>

namespace kernlink::scan {
namespace {

/// The cubin that a compiler assembles from the PTX that it keeps beside it.
const model::Image *twinOf(const model::Image &ptx, const model::Module &module) {
  const auto twin = llvm::find_if(module.images, [&](const model::Image &image) {
    return image.kind == model::ImageKind::Cubin && image.target.sm == ptx.target.sm &&
           image.target.suffix == ptx.target.suffix;
  });
  return ptx.kind == model::ImageKind::Ptx && twin != module.images.end() ? &*twin : nullptr;
}

template <class Entity>
bool holdsAll(const std::vector<Entity> &entities,
              llvm::ArrayRef<model::Registration> registrations) {
  llvm::DenseSet<const void *> held;
  for (const Entity &entity : entities)
    held.insert(entity.name.identity());
  return llvm::all_of(registrations, [&](const model::Registration &entry) {
    return held.contains(entry.name.identity());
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

void ImageReader::read(Found &found, bool mayDefer) {
  if (std::exchange(found.isRead, true) || found.error)
    return;
  if (packing::identify(found.bytes) == packing::Format::CompressedBundle && found.entries.empty())
    return queue.add([&found, &names = names] { readCompressedBundle(found, names); });
  constexpr size_t kMaxCompared = 64;
  for (const auto [index, entry] : llvm::enumerate(found.entries)) {
    if (mayDefer && options.isPicked && found.entries.size() <= kMaxCompared &&
        entry.unpackedBytes != 0 && twinOf(entry.declared, found.module))
      found.deferred.push_back(index);
  }
  for (size_t index = 0; index < found.entries.size(); ++index)
    if (!llvm::is_contained(found.deferred, index))
      add(found, index);
}

void ImageReader::settle(Found &found, const model::Module *registered) {
  std::vector<size_t> needed;
  for (const size_t index : found.deferred) {
    model::Image &ptx = found.module.images[index];
    const model::Image &twin = *twinOf(ptx, found.module);
    if (!registered || twin.unread || options.isPicked(found.module.images, index) ||
        !holdsAll(twin.kernels, registered->kernels) ||
        !holdsAll(twin.variables, registered->variables)) {
      needed.push_back(index);
    } else {
      ptx.kernels = twin.kernels;
      ptx.variables = twin.variables;
    }
  }
  for (const size_t index : needed) // Only now, as tasks write to the images.
    add(found, index);
}

void ImageReader::add(Found &found, size_t index) {
  const device::Entry &entry = found.entries[index];
  batch.emplace_back(&found, index);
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
  queue.add([batch = std::exchange(batch, {}), &names = names, depth = options.depth] {
    std::optional<device::SiblingReader> siblings;
    const Found *previous = nullptr;
    for (const auto &[found, index] : batch) {
      if (std::exchange(previous, found) != found)
        siblings.emplace(names, depth);
      const device::Entry &entry = found->entries[index];
      found->module.images[index] = siblings->read(entry);
    }
  });
}

} // namespace kernlink::scan
