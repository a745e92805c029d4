#include "inspect/gpus/compatibility.h"

#include "inspect/gpus/gpu_table.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::gpus {
namespace {

using model::Feature;
using model::ImageKind;
using model::Suffix;
using model::Target;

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
  // For Orin's major version, CUDA 13.2 ended this exception, which targetNeed knows.
  return (isTegra(code.sm) || isTegra(gpu.sm)) && gpu.sm / 10 != 8
             ? "Jetson GPUs share no machine code with others"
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

/// The oldest release to see that the target fits. Older ones pass over the image.
Driver firstToMatch(const model::Image &image, const Target &gpu) {
  return targetNeed(image, gpu).driver;
}

/// Whether the processor's own image beats a generic one that comes before it. ROCm 6.4 was seen
/// to prefer it only in a compressed bundle; that 7.0 is the first to do so in all is inferred.
bool prefersOwnProcessor(const model::Image &image, const Driver &release) {
  return image.compression != model::Compression::None || release >= rocmRelease(70);
}

/// Machine code before anything that must be compiled, then the closest target. Among equals the
/// first wins, but of plain PTX for that very GPU the last. So AMD's `xnack` and `sramecc` give no
/// precedence.
auto preference(llvm::ArrayRef<model::Image> images, size_t index, const Target &gpu,
                const Driver &release) {
  const model::Image &image = images[index];
  const Target &code = image.target;
  const bool isPtx = image.kind == ImageKind::Ptx;
  const bool isLastBest = isPtx && code.sm == gpu.sm && code.suffix == Suffix::None;
  return std::tuple(firstToMatch(image, gpu) <= release,
                    image.kind == ImageKind::Cubin || image.kind == ImageKind::CodeObject, isPtx,
                    code.sm, code.suffix,
                    code.processor == gpu.processor && prefersOwnProcessor(image, release),
                    isLastBest ? index : images.size() - index);
}

/// If the release matches no image, it is the one that a later release would, and so is too new.
std::optional<size_t> pickOf(const Driver &release, llvm::ArrayRef<model::Image> images,
                             const Target &gpu) {
  std::optional<size_t> picked;
  for (const auto [index, image] : llvm::enumerate(images))
    if (!mismatch(image, gpu) && (!picked || preference(images, index, gpu, release) >
                                                 preference(images, *picked, gpu, release)))
      picked = index;
  return picked;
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

llvm::SmallVector<size_t, 2> picksFromNowOn(llvm::ArrayRef<model::Image> images,
                                            const Machine &machine) {
  const Target &gpu = machine.gpu;
  const Driver oldest = machine.driver.value_or(Driver{gpu.vendor});
  llvm::SmallVector<Driver, 3> turningPoints{oldest};
  for (const model::Image &image : images)
    if (!mismatch(image, gpu) && firstToMatch(image, gpu) > oldest)
      turningPoints.push_back(firstToMatch(image, gpu));
  if (gpu.vendor == model::Vendor::Amd)
    turningPoints.push_back(std::max(oldest, rocmRelease(70)));
  std::ranges::sort(turningPoints);

  llvm::SmallVector<size_t, 2> picked;
  for (const Driver &release : turningPoints)
    if (const std::optional<size_t> index = pickOf(release, images, gpu);
        index && !llvm::is_contained(picked, *index))
      picked.push_back(*index);
  return picked;
}

llvm::SmallVector<size_t, 2> picks(llvm::ArrayRef<model::Image> images, const Machine &machine) {
  llvm::SmallVector<size_t, 2> picked = picksFromNowOn(images, machine);
  if (machine.driver && !picked.empty())
    picked.truncate(1);
  return picked;
}

std::optional<size_t> pick(llvm::ArrayRef<model::Image> images, const Machine &machine) {
  return pickOf(machine.driver.value_or(Driver{machine.gpu.vendor}), images, machine.gpu);
}

const Target *blockingNeighbour(llvm::ArrayRef<model::Image> images, const Machine &machine) {
  // HIP goes through the GPUs in order, and stops at the first without code. Before 6.1, it also
  // gives up those that it has been through.
  const bool keepsEarlier = machine.driver >= rocmRelease(61);
  const llvm::ArrayRef<Target> later = machine.laterGpus;
  for (const llvm::ArrayRef<Target> neighbours :
       {llvm::ArrayRef(machine.earlierGpus), later.take_front(keepsEarlier ? 0 : later.size())})
    for (const Target &neighbour : neighbours) {
      Machine other{neighbour};
      other.gpu.xnack = machine.gpu.xnack; // It is one setting for the process.
      if (!pick(images, other))
        return pick(images, machine) ? &neighbour : nullptr;
    }
  return nullptr;
}

std::optional<size_t> choose(llvm::ArrayRef<model::Image> images, const Machine &machine) {
  const std::optional<size_t> picked = pick(images, machine);
  const std::optional<Driver> driver = machine.newestDriver();
  if (picked && driver && driverNeed(images[*picked], machine.gpu, machine.system).driver > *driver)
    return std::nullopt;
  return picked;
}

} // namespace kernlink::gpus
