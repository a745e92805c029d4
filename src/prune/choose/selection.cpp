#include "prune/choose/selection.h"

#include "inspect/answer/needed_images.h"
#include "inspect/answer/trial.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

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

/// Whether `other` fits too, and loses to the picked image only by a rule that we infer, or that
/// a later release may change.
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
      return isRival(image, images[pick.image], pick.gpu);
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

/// Where a named GPU has no image, the others tell `check` whether that gap is meant: by their
/// targets, and by which kernels work at all. Counts those signs that the selection lacks.
size_t countLostSigns(const model::Module &module, const Selection &selection,
                      const Wishes &wishes) {
  std::vector<model::Image> keptTargets;
  for (const size_t index : selection.kept())
    keptTargets.push_back(
        {.kind = module.images[index].kind, .target = module.images[index].target});
  size_t lost = 0;
  bool hasGap = false;
  for (const gpus::Machine &machine : wishes.machines) {
    if (gpus::pick(module.images, machine))
      continue;
    hasGap = true;
    lost += rules::gapByTargets(keptTargets, machine.gpu) !=
            rules::gapByTargets(module.images, machine.gpu);
  }
  if (!hasGap)
    return 0;
  std::unordered_set<model::Name> working;
  for (const model::Image &image : module.images)
    for (const model::Kernel &kernel : image.kernels)
      if (kernel.body == model::Body::Real)
        working.insert(kernel.name);
  for (const size_t index : selection.kept())
    for (const model::Kernel &kernel : module.images[index].kernels)
      if (kernel.body == model::Body::Real)
        working.erase(kernel.name);
  return lost + working.size();
}

/// Adds the smallest images that leave neither the module nor a name of it without any, and that
/// keep the signs of its gaps.
void addStandIns(const model::Module &module, Selection &selection, const Wishes &wishes,
                 llvm::function_ref<void(size_t)> read) {
  auto candidates = llvm::to_vector(llvm::seq(module.images.size()));
  std::ranges::stable_sort(candidates, {}, [&](size_t index) {
    return std::pair(module.images[index].isOpaque(), module.images[index].storedBytes);
  });
  const auto countLacking = [&](const Selection &trial) {
    return countUnheld(module, trial) + countLostSigns(module, trial, wishes);
  };
  size_t lacking = countLacking(selection);
  for (const size_t index : candidates) {
    const bool hasImage = !selection.kept().empty();
    if (lacking == 0 && hasImage)
      break;
    if (llvm::is_contained(selection.used, index))
      continue;
    read(index);
    selection.standIns.push_back(index);
    if (const size_t left = countLacking(selection);
        left == std::exchange(lacking, left) && hasImage)
      selection.standIns.pop_back();
  }
  // One that a later one makes needless would go in a second run.
  for (const size_t index : std::vector(selection.standIns)) {
    Selection without = selection;
    std::erase(without.standIns, index);
    if (!without.kept().empty() && countLacking(without) == lacking)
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
  for (const gpus::Machine &machine : withEverySetting(wishes.machines))
    for (const size_t picked : gpus::picksFromNowOn(images, machine))
      picks.push_back({machine.gpu, picked});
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
  std::vector<gpus::Machine> ofItsVendor = wishes.machines;
  std::erase_if(ofItsVendor,
                [&](const auto &machine) { return !namesVendorOf(module, {{machine}}); });
  if (rules::restsOnAllImages(module.images, module, ofItsVendor))
    llvm::for_each(llvm::seq(module.images.size()), read);
  addStandIns(module, selection, {ofItsVendor}, read);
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
      const std::optional<size_t> picked = gpus::choose(module.images, machine);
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
