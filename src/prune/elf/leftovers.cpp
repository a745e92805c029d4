#include "prune/elf/leftovers.h"

#include "formats/signatures.h"
#include "packing/fat_binary.h"
#include "prune/choose/open_module.h"

namespace kernlink::prune {
namespace {

ByteView bytesOfSet(const HostFile &file, const model::Module &module) {
  return ByteView(
      file.bytes.text().substr(module.location.range.offset, module.location.range.size));
}

ByteView bytesAt(const HostFile &file, const model::Module &module, const model::Image &image) {
  return ByteView(bytesOfSet(file, module).text().substr(image.range.offset, image.range.size));
}

/// The smallest cubin, if possible for a target that keeps its linked machine code. A GPU that was
/// cut then finds nothing to link, and reports that it has no image.
std::optional<ByteView> fillerOf(const HostFile &file, const model::Binary &binary,
                                 llvm::ArrayRef<StoredSet *> leftovers, const Wishes &wishes) {
  std::set<model::Target> linked;
  for (const model::Module &module : binary.modules)
    if (module.isDeviceLinked)
      for (const Pick &pick : picksOf(module.images, wishes))
        linked.insert(module.images[pick.image].target);
  std::optional<ByteView> filler;
  std::pair<bool, uint64_t> best;
  for (const StoredSet *set : leftovers) {
    for (const model::Image &image : set->module->images) {
      const std::pair rank(!linked.contains(image.target), image.storedBytes);
      if (image.kind == model::ImageKind::Cubin && (!filler || rank < best)) {
        filler = bytesAt(file, *set->module, image);
        best = rank;
      }
    }
  }
  return filler;
}

} // namespace

llvm::Error dropLeftovers(const HostFile &file, const model::Binary &binary,
                          llvm::MutableArrayRef<StoredSet> sets, const Wishes &wishes,
                          Tally &tally) {
  const bool canDrop = canDropLeftovers(binary, wishes);
  std::vector<StoredSet *> leftovers;
  for (StoredSet &set : sets) {
    if (set.module->loading != model::Loading::LinkInput)
      continue;
    const bool isFatBinary = bytesOfSet(file, *set.module).startsWith(kFatBinaryMagic);
    if (canDrop && isFatBinary && !set.isPinned)
      leftovers.push_back(&set);
    else
      tally.stayingBytes[set.isPinned ? Stay::Referenced : Stay::Leftovers] += set.contents.size();
  }

  model::NamePool names;
  const std::optional<ByteView> filler = fillerOf(file, binary, leftovers, wishes);
  for (StoredSet *set : leftovers) {
    const std::vector<model::Image> &images = set->module->images;
    if (images.empty())
      continue;
    const std::optional<size_t> ptx = wishes.keepsPtx ? newestPtx(images) : std::nullopt;
    const model::Image &own =
        ptx ? images[*ptx] : *std::ranges::min_element(images, {}, &model::Image::storedBytes);
    const ByteView kept = filler && !ptx ? *filler : bytesAt(file, *set->module, own);
    const packing::Rope contents =
        packing::rewriteFatBinary(bytesOfSet(file, *set->module), packing::Rope(kept));
    if (contents.size() >= set->contents.size())
      continue;
    const std::string bytes = contents.flattened();
    KL_TRY(const packing::ImageSet left, packing::split(ByteView(bytes)));
    for (const device::Entry &entry : left.entries)
      KL_CHECK(checkIsSound(device::read(entry, names)));
    tally.droppedLeftoverBytes += set->contents.size() - contents.size();
    set->contents = contents;
    set->isChanged = true;
  }
  return llvm::Error::success();
}

} // namespace kernlink::prune
