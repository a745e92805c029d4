#include "prune/choose/encoding.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::prune {
namespace {

using model::Compression;

/// Every ROCm that reads compressed bundles reads this version.
constexpr uint16_t kPortableBundleVersion = 2;

bool isReadableAs(Compression method, uint16_t bundleVersion, const model::Image &image,
                  const Wishes &wishes) {
  const bool isAmd = image.target.vendor == model::Vendor::Amd;
  const model::Image plain{
      .kind = image.kind, .target = image.target, .version = isAmd ? 0 : image.version};
  model::Image packed = plain;
  packed.compression = method;
  packed.bundleVersion = bundleVersion;
  return llvm::all_of(wishes.machines, [&](const gpus::Machine &machine) {
    if (machine.gpu.vendor != image.target.vendor || (isAmd && !machine.driver))
      return true;
    const auto need = [&](const model::Image &of) {
      return gpus::driverNeed(of, machine.gpu).driver;
    };
    return need(packed) <= std::max(machine.driver.value_or(need(image)), need(plain));
  });
}

} // namespace

void chooseCompression(model::Image &image, const Wishes &wishes) {
  if (image.target.vendor == model::Vendor::Nvidia) {
    if (image.kind == model::ImageKind::Cubin || image.kind == model::ImageKind::Ptx)
      image.compression =
          isReadableAs(Compression::Zstd, 0, image, wishes) ? Compression::Zstd : Compression::Lz4;
  } else if (image.compression != Compression::Zstd ||
             !isReadableAs(image.compression, image.bundleVersion, image, wishes)) {
    const bool isReadable = isReadableAs(Compression::Zstd, kPortableBundleVersion, image, wishes);
    image.compression = isReadable ? Compression::Zstd : Compression::None;
    image.bundleVersion = isReadable ? kPortableBundleVersion : 0;
  }
}

} // namespace kernlink::prune
