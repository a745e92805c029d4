#include "prune/choose/selection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <set>
#include <unordered_set>

namespace kernlink::prune {
namespace {

using model::Feature;
using model::ImageKind;
using model::Suffix;

std::vector<gpus::Machine> withEverySetting(llvm::ArrayRef<gpus::Machine> named) {
  std::vector<gpus::Machine> machines = named;
  for (const auto feature : {&model::Target::xnack, &model::Target::sramecc}) {
    for (const size_t index : llvm::seq(machines.size())) {
      if (machines[index].gpu.vendor != model::Vendor::Amd ||
          machines[index].gpu.*feature != Feature::Any)
        continue;
      gpus::Machine other = machines[index];
      machines[index].gpu.*feature = Feature::Off;
      other.gpu.*feature = Feature::On;
      machines.push_back(other);
    }
  }
  return machines;
}

/// Whether `other` fits too, and loses to the picked image only by a rule that we infer.
bool isRival(const model::Image &other, const model::Image &picked, const model::Target &gpu) {
  if (gpus::mismatch(other, gpu))
    return false;
  if (other.kind != picked.kind)
    return other.isOpaque() && picked.kind == ImageKind::Ptx;
  return other.target.processor == picked.target.processor &&
         (other.target.sm == picked.target.sm || other.target.suffix > picked.target.suffix);
}

std::vector<size_t> usedImages(const model::Module &module, const Wishes &wishes) {
  const llvm::ArrayRef<model::Image> images = module.images;
  const std::vector<Pick> picks = picksOf(images, wishes);
  std::vector<size_t> used;
  for (const auto [index, image] : llvm::enumerate(images)) {
    // A device link that is still to come may be for any target that suits the GPU.
    const bool mayBeLinked = module.loading == model::Loading::BeforeLink &&
                             image.kind != ImageKind::Ptx && fitsAny(image, wishes);
    const auto isPickedOrRival = [&image, images](const Pick &pick) {
      return isRival(image, images[pick.image], pick.machine.gpu);
    };
    if (mayBeLinked || llvm::any_of(picks, isPickedOrRival) ||
        (wishes.keepsPtx && newestPtx(images) == index))
      used.push_back(index);
  }
  return used;
}

/// How many registered names none of the selected images holds.
size_t countUnheld(const model::Module &module, const Selection &selection) {
  // The device link drops names that stay registered. Looking for them would read every image.
  if (module.usedNames && !selection.used.empty())
    return 0;
  std::unordered_set<model::Name> names;
  for (const auto &entry :
       llvm::concat<const model::Registration>(module.kernels, module.variables))
    names.insert(entry.name);
  for (const size_t index : selection.kept()) {
    for (const model::Kernel &kernel : module.images[index].kernels)
      names.erase(kernel.name);
    for (const model::Variable &variable : module.images[index].variables)
      names.erase(variable.name);
  }
  return names.size();
}

/// Adds the smallest images that leave neither the module nor a name of it without any.
void addStandIns(const model::Module &module, Selection &selection,
                 llvm::function_ref<void(size_t)> read) {
  auto candidates = llvm::to_vector(llvm::seq(module.images.size()));
  std::ranges::stable_sort(candidates, {}, [&](size_t index) {
    return std::pair(module.images[index].isOpaque(), module.images[index].storedBytes);
  });
  size_t unheld = countUnheld(module, selection);
  for (const size_t index : candidates) {
    const bool hasImage = !selection.kept().empty();
    if (unheld == 0 && hasImage)
      break;
    if (llvm::is_contained(selection.used, index))
      continue;
    read(index);
    selection.standIns.push_back(index);
    if (const size_t left = countUnheld(module, selection);
        left == std::exchange(unheld, left) && hasImage)
      selection.standIns.pop_back();
  }
  // One that a later one makes needless would go in a second run.
  for (const size_t index : std::vector(selection.standIns)) {
    Selection without = selection;
    std::erase(without.standIns, index);
    if (!without.kept().empty() && countUnheld(module, without) == unheld)
      selection = without;
  }
}

} // namespace

bool isLaunched(const model::Module &module) {
  return module.location.range.size != 0 &&
         module.location.kind != model::Location::BundleSections &&
         (module.loading == model::Loading::Registered ||
          module.loading == model::Loading::BeforeLink);
}

std::vector<Pick> picksOf(llvm::ArrayRef<model::Image> images, const Wishes &wishes) {
  std::vector<Pick> picks;
  for (const gpus::Machine &machine : withEverySetting(wishes.machines)) {
    const gpus::Driver oldest = machine.driver.value_or(gpus::Driver{machine.gpu.vendor});
    std::set<gpus::Driver> turningPoints;
    for (const model::Image &image : images)
      if (!gpus::mismatch(image, machine.gpu))
        turningPoints.insert(std::max(oldest, gpus::driverNeed(image, machine.gpu).driver));
    std::optional<size_t> previous;
    for (const gpus::Driver &driver : turningPoints) {
      const std::optional<size_t> picked = gpus::choose(images, {machine.gpu, driver}).picked;
      if (picked && picked != std::exchange(previous, picked))
        picks.push_back({{machine.gpu, driver}, *picked});
    }
  }
  return picks;
}

bool fitsAny(const model::Image &image, const Wishes &wishes) {
  return llvm::any_of(wishes.machines, [&](const gpus::Machine &machine) {
    return !gpus::mismatch(image, machine.gpu) || gpus::needsOtherDefault(image, machine.gpu);
  });
}

bool namesVendorOf(const model::Module &module, const Wishes &wishes) {
  return module.images.empty() || llvm::any_of(wishes.machines, [&](const gpus::Machine &machine) {
           return machine.gpu.vendor == module.images[0].target.vendor;
         });
}

std::vector<size_t> Selection::kept() const {
  std::vector<size_t> all = used;
  llvm::append_range(all, standIns);
  std::ranges::sort(all);
  return all;
}

Selection select(const model::Module &module, const Wishes &wishes,
                 llvm::function_ref<void(size_t)> read) {
  Selection selection{usedImages(module, wishes)};
  std::ranges::for_each(selection.used, read);
  addStandIns(module, selection, read);
  return selection;
}

std::optional<size_t> newestPtx(llvm::ArrayRef<model::Image> images) {
  const auto reach = [](const model::Image &image) {
    const bool isCompiled = image.kind == ImageKind::Ptx || image.kind == ImageKind::SpirV;
    return std::tuple(isCompiled && image.target.suffix != Suffix::Architecture,
                      image.target.suffix == Suffix::None, image.target.sm);
  };
  const auto *newest = std::ranges::max_element(images, {}, reach);
  if (newest == images.end() || !std::get<0>(reach(*newest)))
    return std::nullopt;
  return newest - images.begin();
}

bool canDropLeftovers(const model::Binary &binary, const Wishes &wishes) {
  const auto hasMachineCode = [&](const model::Module &module) {
    return llvm::all_of(wishes.machines, [&](const gpus::Machine &machine) {
      const std::optional<size_t> picked = gpus::choose(module.images, machine).picked;
      return machine.gpu.vendor != model::Vendor::Nvidia ||
             (picked && module.images[*picked].kind == ImageKind::Cubin);
    });
  };
  auto linked =
      llvm::make_filter_range(binary.modules, std::mem_fn(&model::Module::isDeviceLinked));
  return !linked.empty() && namesVendorOf(*linked.begin(), wishes) &&
         llvm::all_of(linked, hasMachineCode);
}

} // namespace kernlink::prune
