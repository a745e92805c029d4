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
  // A bundle is compressed as a whole, so what one of its images needs plays no part.
  const model::Image plain =
      isAmd ? model::Image{.target = {.vendor = model::Vendor::Amd}}
            : model::Image{.kind = image.kind, .target = image.target, .version = image.version};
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

// comgr caches what it unpacks from a compressed bundle. Debian's build 7.0.2+dfsg-3, which its
// HIP 6.4.3 uses, hashes the header only up to the first zero byte. That is the magic and the
// version, so every bundle gets the code of the first, and no byte that we write can help.
bool mayMixUpBundles(const Wishes &wishes) {
  return llvm::any_of(wishes.machines, [](const gpus::Machine &machine) {
    return machine.gpu.vendor == model::Vendor::Amd &&
           (!machine.driver ||
            (machine.driver >= gpus::rocmRelease(64) && machine.driver < gpus::rocmRelease(71)));
  });
}

void chooseCompression(model::Image &image, const Wishes &wishes) {
  if (image.target.vendor == model::Vendor::Nvidia) {
    if (image.kind == model::ImageKind::Cubin || image.kind == model::ImageKind::Ptx)
      image.compression =
          isReadableAs(Compression::Zstd, 0, image, wishes) ? Compression::Zstd : Compression::Lz4;
  } else if (image.compression == Compression::None && mayMixUpBundles(wishes)) {
    return;
  } else if (image.compression != Compression::Zstd ||
             !isReadableAs(image.compression, image.bundleVersion, image, wishes)) {
    const bool isReadable = isReadableAs(Compression::Zstd, kPortableBundleVersion, image, wishes);
    image.compression = isReadable ? Compression::Zstd : Compression::None;
    image.bundleVersion = isReadable ? kPortableBundleVersion : 0;
  }
}

} // namespace kernlink::prune
