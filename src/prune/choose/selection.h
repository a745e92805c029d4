// Which images of a module must stay for the named GPUs. `prune` and `list --gpu` both ask here.
#pragma once

#include "inspect/gpus/compatibility.h"
#include "model/binary.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace kernlink::prune {

struct Wishes {
  /// Each stands for every driver from its own on, or for all if it has none.
  std::vector<gpus::Machine> machines;
  bool keepsPtx = false;
};

/// Whether a named GPU loads the module's images, now or after the device link.
bool isLaunched(const model::Module &module);

/// That GPU tries to load this image, on some driver.
struct Pick {
  model::Target gpu;
  size_t image;

  bool operator==(const Pick &) const = default;
};

/// An AMD GPU counts with each setting of the features that it does not state.
std::vector<Pick> picksOf(llvm::ArrayRef<model::Image> images, const Wishes &wishes);

/// Whether a named GPU could run it, given a driver that is new enough.
bool fitsAny(const model::Image &image, const Wishes &wishes);

bool namesVendorOf(const model::Module &module, const Wishes &wishes);

struct Selection {
  std::vector<size_t> used = {};
  std::vector<size_t> standIns = {};

  /// Both, in order.
  std::vector<size_t> kept() const;
};

/// `read` is called before an image's tables are needed, and fills them in within `module`.
Selection select(const model::Module &module, const Wishes &wishes,
                 llvm::function_ref<void(size_t)> read);

/// The image that serves most GPUs to come.
std::optional<size_t> newestPtx(llvm::ArrayRef<model::Image> images);

/// Whether each named GPU has machine code in every module that a device link made.
bool canDropLeftovers(const model::Binary &binary, const Wishes &wishes);

} // namespace kernlink::prune
