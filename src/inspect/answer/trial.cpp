// No binary says whether a kernel is ever launched on a GPU, so each is judged by the signs that it
// carries itself. Say a library has 40 kernels for sm_80 and sm_90, and two for sm_80 alone. On an
// H100, `gemm_sm80` is an alternative that nobody will launch there, while `late` was left out by
// mistake. So the answer is partly, and names `late`. What other modules were built for plays no
// part.
#include "inspect/answer/trial.h"

#include "inspect/gpus/brands.h"
#include "inspect/gpus/gpu_table.h"
#include "inspect/link/known_libraries.h"

#include <map>

namespace kernlink::rules {
namespace {

using model::Obstacle;

/// AMD has two lines of processors, gfx9xx and gfx1xxx, and each is numbered in order.
bool isLater(const model::Target &target, const model::Target &gpu) {
  const std::string processor = gpus::gpuOf(target).processor;
  return target.sm > gpu.sm ||
         (processor.size() == gpu.processor.size() && processor > gpu.processor);
}

/// A word such as `blackwell` names several GPUs, and the kernel may be for one of the others.
bool isMeantFor(const Launch &launch, const model::Target &gpu) {
  const gpus::NamedGpus &named = launch.kernel->namedGpus;
  if (!named.allName(gpu))
    return false;
  for (const auto [code, image] : llvm::zip(launch.kernel->code, launch.module->module.images)) {
    const model::Target other = gpus::gpuOf(image.target);
    if (code && code->body == model::Body::Real && named.allName(other) &&
        (other.sm != gpu.sm || other.processor != gpu.processor))
      return false;
  }
  return true;
}

/// Whether it works on some GPU, as far as we can tell.
bool worksSomewhere(const LinkedFile &file, const Launch &launch) {
  const LinkedKernel &kernel = *launch.kernel;
  if (kernel.isIdle)
    return !file.hasBusyKernel;
  return !launch.module->isFullyRead() || llvm::any_of(kernel.code, [&](const model::Kernel *code) {
    return code && code->body != model::Body::Empty && !kernel.isHollow(*code);
  });
}

/// Whether the image that fits has no working body for it, whether or not the driver can load that.
bool lacksBody(const LinkedFile &file, const Launch &launch) {
  if (!launch.image || launch.image->unread)
    return false;
  const model::Kernel *code =
      launch.kernel->code[launch.image - launch.module->module.images.data()];
  return !code || launch.kernel->isHollow(*code) ||
         (code->body == model::Body::Empty && file.hasBusyKernel);
}

Gap gapOf(const LinkedFile &file, const TriedLaunch &launch, const model::Target &gpu) {
  const bool isAbsent = launch.outcome == Launch::NoImage;
  if (!isAbsent && !lacksBody(file, launch)) {
    if (launch.outcome != Launch::TooNew)
      return Gap::None;
    return launch.isSpare ? Gap::Alternative : Gap::TooNew;
  }
  if (isMeantFor(launch, gpu) && !isProbe(launch.kernel->name))
    return Gap::MeantForIt;
  if (!worksSomewhere(file, launch))
    return Gap::None;
  if (!launch.kernel->namedGpus.empty())
    return Gap::Alternative;
  return isAbsent ? gapByTargets(launch.module->module.images, gpu) : Gap::Guarded;
}

/// PTX fits every later GPU, also where its library has other kernels for those.
void markSpareImages(Trial &trial, bool choosesUnseen) {
  int64_t leadOfMachineCode = 0;
  for (const TriedLaunch &launch : trial.launches)
    if (launch.image && trial.file.decides(*launch.module))
      leadOfMachineCode += launch.image->target.isVirtual ? -1 : 1;
  for (TriedLaunch &launch : trial.launches) {
    const gpus::NamedGpus &named = launch.kernel->namedGpus;
    const bool isForOthers = (choosesUnseen && leadOfMachineCode > 0) ||
                             (!named.empty() && !named.allName(trial.machine.gpu));
    launch.isSpare = !launch.image || !trial.file.decides(*launch.module) ||
                     lacksBody(trial.file, launch) ||
                     (launch.image->target.isVirtual && isForOthers);
  }
}

/// Counts the launch. True if it is one that fails.
bool count(const LinkedFile &file, const TriedLaunch &launch, const model::Target &gpu,
           Tally &tally) {
  const bool fails = !launch.loads() || lacksBody(file, launch);
  const bool votes = launch.kernel->namedGpus.empty() && (!fails || launch.gap != Gap::None) &&
                     (launch.outcome != Launch::NoImage ||
                      launch.module->module.images[0].target.vendor == gpu.vendor);
  Tally::Counts &counts = votes ? tally.voting : tally.others;
  if (fails)
    ++counts.failing;
  else
    ++(launch.outcome == Launch::Unknown ? counts.unjudged : counts.working);
  return fails;
}

/// With no kernel to go by, the images still say whose GPUs the file is for.
bool isForOtherVendor(const Trial &trial) {
  return trial.launches.empty() && !trial.file.isNarrowed && !trial.file.modules.empty() &&
         llvm::none_of(trial.file.modules, [&](const LinkedModule &linked) {
           return !linked.module.images.empty() &&
                  linked.module.images[0].target.vendor == trial.machine.gpu.vendor;
         });
}

gpus::Machine withOwnDriver(gpus::Machine machine, const model::Needs &needs) {
  if (needs.ownRocm && machine.gpu.vendor == model::Vendor::Amd)
    machine.driver = needs.ownRocm;
  // NVIDIA, "CUDA Compatibility": a forward-compatible driver serves only GPUs for data centres.
  if (needs.ownDriver && !needs.ownDriver->isStub && machine.driver &&
      machine.driver->vendor == model::Vendor::Nvidia &&
      gpus::brandOf(machine) == gpus::Brand::DataCentre &&
      machine.driver >= gpus::firstDriver(machine.gpu, model::System::Linux))
    machine.driver = std::max(*machine.driver, needs.ownDriver->version);
  return machine;
}

} // namespace

Gap gapByTargets(llvm::ArrayRef<model::Image> images, const model::Target &gpu) {
  Gap gap = Gap::NeedsNewer;
  for (const model::Image &image : images) {
    if (image.target.vendor != gpu.vendor)
      return Gap::Alternative;
    if (isLater(image.target, gpu))
      continue;
    if (image.target.suffix == model::Suffix::None)
      return Gap::LeftOut;
    gap = Gap::Guarded;
  }
  return gap;
}

Obstacle TriedLaunch::obstacle() const {
  if (outcome == TooNew)
    return Obstacle::OldDriver;
  return code ? Obstacle::Hollow : Obstacle::NoImage;
}

Trial::Trial(const LinkedFile &file, const gpus::Machine &machine, bool isNamed)
    : file(file), asked(machine),
      machine(withOwnDriver(machine, file.file.needs).running(file.system())), isNamed(isNamed) {
  for (const Launch &launch : launchesOn(file, this->machine))
    launches.push_back({launch});
  const bool choosesUnseen = choosesKernelsUnseen(file.file);
  markSpareImages(*this, choosesUnseen);

  // For each obstacle: its real gaps, those of its gaps that vote, and all that it fails.
  std::map<Obstacle, std::array<uint64_t, 3>> blame;
  bool picksUnreadImage = false;
  for (TriedLaunch &launch : launches) {
    if (!file.decides(*launch.module) || launch.outcome == Launch::Missing)
      continue;
    launch.gap = gapOf(file, launch, machine.gpu);
    if (choosesUnseen && launch.isRealGap() && launch.gap != Gap::TooNew)
      launch.gap = Gap::Alternative;
    const uint64_t votesBefore = tally.voting.failing;
    if (count(file, launch, machine.gpu, tally)) {
      auto &[real, voting, all] = blame[launch.obstacle()];
      real += launch.isRealGap();
      voting += tally.voting.failing - votesBefore;
      ++all;
    } else if (launch.mayBeTooNew && !launch.isSpare) {
      picksUnreadImage = true;
    } else if (launch.outcome == Launch::Unknown) {
      picksUnreadImage |= !launch.code;
      restsOnUnjudgedBodies |= launch.code && !choosesUnseen && isMeantFor(launch, machine.gpu);
    }
  }

  const bool isNo = tally.isNo() || isForOtherVendor(*this);
  restsOnUnjudgedBodies =
      !isNo && (restsOnUnjudgedBodies || (!picksUnreadImage && tally.atWorst().isNo()));
  const auto worst = std::ranges::max_element(blame, {}, [&](const auto &entry) {
    const auto [real, voting, all] = entry.second;
    return std::pair(isNo ? voting : real, all);
  });
  if (isNo || (worst != blame.end() && worst->second[0] != 0)) {
    answer = isNo ? model::Answer::No : model::Answer::Partly;
    obstacle = worst == blame.end() ? Obstacle::NoImage : worst->first;
  } else if (picksUnreadImage || restsOnUnjudgedBodies) {
    answer = model::Answer::NotChecked;
    obstacle = Obstacle::Unread;
  }
}

const LinkedModule *Trial::foreignHipModule() const {
  if (machine.gpu.vendor != model::Vendor::Amd || answer == model::Answer::No)
    return nullptr;
  for (const LinkedModule &linked : file.modules) {
    const std::vector<model::Image> &images = linked.module.images;
    // Those runtimes pass over a compressed bundle, which they cannot read.
    if (linked.module.loading == model::Loading::Registered && linked.module.areImagesKnown &&
        !images.empty() && images[0].target.vendor == model::Vendor::Amd &&
        images[0].compression == model::Compression::None && !gpus::pick(images, machine))
      return &linked;
  }
  return nullptr;
}

bool Trial::isDriverTooNew() const {
  const std::optional<gpus::Driver> last = gpus::lastDriver(machine.gpu);
  return last && machine.driver > last;
}

bool Trial::isForOtherCpu() const {
  return machine.cpu == model::Cpu::Arm && !file.modules.empty() &&
         llvm::all_of(file.modules, [](const LinkedModule &linked) {
           return linked.binary.cpu == model::Cpu::X86;
         });
}

} // namespace kernlink::rules
