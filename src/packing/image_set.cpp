#include "packing/image_set.h"

#include "formats/signatures.h"
#include "packing/bundle.h"
#include "packing/fat_binary.h"
#include "packing/offload_binary.h"
#include "support/limits.h"

namespace kernlink::packing {

std::optional<Format> identify(ByteView bytes) {
  if (bytes.startsWith(kFatBinaryMagic))
    return Format::FatBinary;
  if (bytes.startsWith(kBundleMagic))
    return Format::Bundle;
  if (bytes.startsWith(kCompressedBundleMagic))
    return Format::CompressedBundle;
  if (bytes.startsWith(kOffloadBinaryMagic))
    return Format::OffloadBinary;
  if (device::kindOf(bytes) != model::ImageKind::Unknown)
    return Format::BareImage;
  return std::nullopt;
}

llvm::Error ImageSet::add(device::Entry entry, uint64_t offset) {
  if (entries.size() == kMaxImagesPerModule)
    return fail("it has more images than the limit of {0}", kMaxImagesPerModule);
  entry.declared.range.offset = offset;
  entries.push_back(std::move(entry));
  return llvm::Error::success();
}

llvm::Expected<ImageSet> split(ByteView bytes) {
  switch (identify(bytes).value_or(Format::BareImage)) {
  case Format::FatBinary:
    return readFatBinary(bytes);
  case Format::Bundle:
    return readBundle(bytes);
  case Format::CompressedBundle:
    return readCompressedBundle(bytes);
  case Format::OffloadBinary:
    return readOffloadBinaries(bytes);
  case Format::BareImage:
    break;
  }
  KL_TRY(device::Entry entry, device::bareEntry(bytes));
  return ImageSet{.entries = {std::move(entry)}, .size = bytes.size()};
}

} // namespace kernlink::packing
