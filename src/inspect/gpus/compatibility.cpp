#include "inspect/gpus/compatibility.h"

#include "inspect/gpus/gpu_table.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::gpus {
namespace {

using model::Feature;
using model::ImageKind;
using model::Suffix;
using model::Target;

bool isTegra(uint32_t sm) {
  const Architecture *architecture = findArchitecture(sm);
  return architecture && architecture->kind == Architecture::Tegra;
}

const char *nvidiaMismatch(const Target &code, const Target &gpu) {
  if (code.sm == gpu.sm || (isThor(code.sm) && isThor(gpu.sm)))
    return nullptr;
  if (code.sm > gpu.sm)
    return "it is for a newer GPU";
  if (code.suffix == Suffix::Architecture)
    return "code and PTX with the 'a' suffix run on that one architecture only";
  if (code.isVirtual && code.suffix == Suffix::None)
    return nullptr;
  if (code.sm / 10 != gpu.sm / 10)
    return code.suffix == Suffix::Family
               ? "code and PTX with the 'f' suffix stay within their family"
               : "machine code stays within its major version";
  return isTegra(code.sm) || isTegra(gpu.sm) ? "Jetson GPUs share no machine code with others"
                                             : nullptr;
}

bool agrees(Feature code, Feature gpu, Feature byDefault) {
  return code == Feature::Any || code == (gpu == Feature::Any ? byDefault : gpu);
}

const char *amdMismatch(const model::Image &image, const Target &gpu) {
  const Target &code = image.target;
  if (image.kind == ImageKind::SpirV)
    return nullptr;
  if (code.processor != gpu.processor &&
      !llvm::is_contained(genericMembers(code.processor), gpu.processor))
    return "it is for another processor";
  if (!agrees(code.xnack, gpu.xnack, Feature::Off))
    return code.xnack == Feature::On ? "it needs xnack on (HSA_XNACK=1)" : "it needs xnack off";
  if (!agrees(code.sramecc, gpu.sramecc, Feature::On))
    return code.sramecc == Feature::On ? "it needs sramecc on" : "it needs sramecc off";
  return nullptr;
}

/// Machine code before anything that must be compiled, then the closest and most specific target.
auto preference(const model::Image &image, const Target &gpu) {
  const Target &code = image.target;
  return std::tuple(image.kind == ImageKind::Cubin || image.kind == ImageKind::CodeObject,
                    image.kind == ImageKind::Ptx, code.sm, code.suffix,
                    code.processor == gpu.processor, code.xnack != Feature::Any,
                    code.sramecc != Feature::Any);
}

} // namespace

Machine Machine::running(model::System wanted) const {
  Machine machine = *this;
  machine.system = wanted;
  if (wanted == model::System::Windows && driver && driver->vendor == model::Vendor::Nvidia &&
      driver->alias.empty() && driver->version[2] != Driver::kAny)
    machine.driver->version = {driver->version[0], Driver::kAny, Driver::kAny};
  return machine;
}

const char *mismatch(const model::Image &image, const Target &gpu) {
  if (image.target.vendor != gpu.vendor)
    return "it is for another vendor's GPUs";
  return gpu.vendor == model::Vendor::Nvidia ? nvidiaMismatch(image.target, gpu)
                                             : amdMismatch(image, gpu);
}

bool needsOtherDefault(const model::Image &image, const Target &gpu) {
  Target configured = gpu;
  if (gpu.xnack == Feature::Any)
    configured.xnack = image.target.xnack;
  if (gpu.sramecc == Feature::Any)
    configured.sramecc = image.target.sramecc;
  return mismatch(image, gpu) && !mismatch(image, configured);
}

std::optional<size_t> pick(llvm::ArrayRef<model::Image> images, const Target &gpu) {
  std::optional<size_t> picked;
  for (const auto [index, image] : llvm::enumerate(images))
    if (!mismatch(image, gpu) &&
        (!picked || preference(image, gpu) > preference(images[*picked], gpu)))
      picked = index;
  return picked;
}

Choice choose(llvm::ArrayRef<model::Image> images, const Machine &machine) {
  const std::optional<size_t> picked = pick(images, machine.gpu);
  const std::optional<Driver> driver = machine.newestDriver();
  if (picked && driver && driverNeed(images[*picked], machine.gpu, machine.system).driver > *driver)
    return {.tooNew = picked};
  return {.picked = picked};
}

} // namespace kernlink::gpus
