#include "prune/choose/open_module.h"

#include "device/unpacker.h"
#include "packing/bundle.h"
#include "packing/fat_binary.h"
#include "prune/choose/encoding.h"
#include "prune/choose/ptxas.h"

#include <llvm/Support/xxhash.h>

namespace kernlink::prune {

llvm::Error checkIsSound(const model::Image &image) {
  if (!image.unread || image.isOpaque())
    return llvm::Error::success();
  return fail("its image for {0}, which would stay, is damaged: {1}", image.target.name(),
              image.unread->text);
}

llvm::Expected<OpenModule> OpenModule::open(model::Module &module, ByteView file, const Job &job,
                                            model::NamePool &names) {
  KL_TRY(const ByteView bytes,
         file.slice(module.location.range.offset, module.location.range.size));
  KL_TRY(packing::ImageSet set, within(module.location.text(), packing::split(bytes)));
  OpenModule opened(module, ByteView(bytes.text().take_front(set.size)), job, names);
  opened.set = std::move(set);
  module.images.clear();
  for (const device::Entry &entry : opened.set.entries)
    opened.add(entry, bytes);
  return opened;
}

void OpenModule::add(const device::Entry &entry, ByteView from) {
  const model::ByteRange range = entry.declared.range;
  images.push_back({entry, ByteView(from.text().substr(range.offset, range.size))});
  module.images.push_back(entry.declared);
  // Only its own bytes tell which driver machine code needs.
  if (entry.declared.kind != model::ImageKind::Ptx && !entry.declared.isOpaque() &&
      fitsAny(entry.declared, job.wishes))
    read(images.size() - 1);
}

void OpenModule::read(size_t index) {
  if (std::exchange(images[index].isRead, true))
    return;
  model::Image image = device::read(images[index].entry, names);
  image.compression = module.images[index].compression;
  image.bundleVersion = module.images[index].bundleVersion;
  module.images[index] = std::move(image);
}

bool OpenModule::isUnderstood() const {
  const std::optional<packing::Format> packed = packing::identify(bytes);
  const model::Vendor vendor =
      packed == packing::Format::FatBinary ? model::Vendor::Nvidia : model::Vendor::Amd;
  return packed != packing::Format::BareImage && packed != packing::Format::OffloadBinary &&
         llvm::all_of(module.images, [&](const model::Image &image) {
           return image.kind != model::ImageKind::Unknown && image.target.vendor == vendor;
         });
}

bool OpenModule::isEmpty() {
  for (const auto [index, image] : llvm::enumerate(module.images)) {
    read(index);
    if (image.unread || !image.kernels.empty() || !image.variables.empty())
      return false;
  }
  return true;
}

llvm::Error OpenModule::compilePtx() {
  // Machine code that is made for one GPU must not keep another from getting its own.
  std::vector<std::pair<gpus::Machine, size_t>> wanted;
  for (const gpus::Machine &machine : job.wishes.machines) {
    const std::optional<size_t> picked = gpus::pick(module.images, machine);
    if (picked && module.images[*picked].kind == model::ImageKind::Ptx &&
        llvm::none_of(wanted, [&](const auto &other) { return other.first.gpu == machine.gpu; }))
      wanted.emplace_back(machine, *picked);
  }
  for (const auto &[machine, index] : wanted) {
    KL_TRY(const llvm::StringRef options, packing::ptxOptions(images[index].withHeader));
    KL_TRY(compiled.emplace_back(),
           prune::compilePtx(job.ptxas, images[index].entry, options, machine.gpu));
    KL_TRY(const packing::ImageSet made, packing::split(ByteView(compiled.back())));
    add(made.entries[0], ByteView(compiled.back()));
    const gpus::Driver need = gpus::driverNeed(module.images.back(), machine.gpu).driver;
    if (machine.driver && need > *machine.driver)
      return fail("{0} makes machine code that needs driver {1}; put one from a CUDA release for "
                  "driver {2} first on the PATH",
                  job.ptxas, need.name(), machine.driver->name());
  }
  return llvm::Error::success();
}

void OpenModule::planCompression(llvm::ArrayRef<size_t> kept) {
  std::vector<model::Image> stored;
  for (const size_t index : kept)
    stored.push_back(images[index].entry.declared);
  std::vector<model::Image> planned = stored;
  for (const auto [index, image] : llvm::zip(kept, planned)) {
    image.version = module.images[index].version;
    chooseCompression(image, job.wishes);
  }
  // ROCm 6.4 picks otherwise in a compressed bundle than in a plain one.
  if (picksOf(planned, job.wishes) != picksOf(stored, job.wishes))
    return;
  for (const auto [index, image] : llvm::zip(kept, planned)) {
    module.images[index].compression = image.compression;
    module.images[index].bundleVersion = image.bundleVersion;
  }
}

llvm::Expected<Selection> OpenModule::select() {
  Selection selection = prune::select(module, job.wishes, [&](size_t index) { read(index); });
  for (const size_t index : selection.used)
    KL_CHECK(checkIsSound(module.images[index]));
  return selection;
}

llvm::Expected<uint64_t> OpenModule::hashOfPicks() const {
  std::vector<model::Image> stored;
  stored.reserve(images.size());
  for (const Stored &image : images)
    stored.push_back(image.entry.declared);
  std::string summary;
  for (const auto &[gpu, index] : picksOf(stored, job.wishes)) {
    const device::Entry &entry = images[index].entry;
    uint64_t hash = 0;
    if (job.compresses && !entry.declared.isOpaque()) {
      KL_TRY(device::Unpacker unpacker, device::Unpacker::open(entry));
      KL_TRY(const ByteView contents, unpacker.all());
      hash = llvm::xxh3_64bits(contents.text().rtrim('\0')); // A plain entry is padded.
    } else {
      hash = llvm::xxh3_64bits(entry.payload.text());
    }
    summary += format("{0} {1} {2}\n", gpu.name(), entry.declared.target.name(), hash);
  }
  return llvm::xxh3_64bits(summary);
}

bool OpenModule::changesCompression(size_t index) const {
  const model::Image &stored = images[index].entry.declared;
  return module.images[index].compression != stored.compression ||
         module.images[index].bundleVersion != stored.bundleVersion;
}

llvm::Expected<std::optional<Rope>> OpenModule::repack(const Selection &selection, Tally &tally) {
  const std::vector<size_t> kept = selection.kept();
  for (const size_t index : selection.standIns)
    KL_CHECK(checkIsSound(module.images[index]));
  for (const auto [index, entry] : llvm::enumerate(set.entries)) {
    const model::Image &image = entry.declared;
    if (llvm::is_contained(selection.standIns, index))
      tally.stayingBytes[Stay::StandIn] += image.storedBytes;
    else
      (llvm::is_contained(kept, index) ? tally.kept : tally.dropped)
          .add({image.storedBytes, {image.target}});
  }
  tally.compiledImages += compiled.size();
  if (job.compresses)
    planCompression(kept);
  if (kept.empty())
    return std::nullopt;
  return packing::identify(bytes) == packing::Format::FatBinary ? repackFatBinary(kept, tally)
                                                                : repackBundle(kept, tally);
}

llvm::Expected<std::optional<Rope>> OpenModule::repackFatBinary(llvm::ArrayRef<size_t> kept,
                                                                Tally &tally) {
  bool isChanged = !compiled.empty() || kept.size() != set.entries.size();
  Rope entries;
  for (const size_t index : kept) {
    const ByteView stored = images[index].withHeader;
    if (!changesCompression(index)) {
      entries += index < set.entries.size() ? Rope(stored) : Rope(stored.text().str());
      continue;
    }
    KL_TRY(std::string entry,
           packing::recompressFatBinaryEntry(stored, module.images[index].compression));
    isChanged |= entry != stored.text();
    tally.recompressedImages += entry != stored.text();
    entries += Rope(std::move(entry));
  }
  return isChanged ? std::optional(packing::rewriteFatBinary(bytes, entries)) : std::nullopt;
}

llvm::Expected<std::optional<Rope>> OpenModule::repackBundle(llvm::ArrayRef<size_t> kept,
                                                             Tally &tally) {
  if (changesCompression(kept[0]))
    tally.recompressedImages += kept.size();
  else if (kept.size() == set.entries.size())
    return std::nullopt;
  KL_TRY(Rope bundle, packing::bundleWithOnly(set.storage ? set.unpacked : bytes, kept));
  const model::Image &first = module.images[kept[0]];
  if (first.compression == model::Compression::None)
    return set.storage ? Rope(bundle.flattened()) : bundle;
  KL_TRY(std::string packed,
         packing::compressBundle(bundle.flattened(), first.compression, first.bundleVersion));
  return Rope(std::move(packed));
}

} // namespace kernlink::prune
