#include "inspect/rules/images/no_image.h"
#include "inspect/link/known_libraries.h"
#include "inspect/rules/linking/device_link_inputs.h"
#include "support/demangle.h"

#include <map>

namespace kernlink::rules {
namespace {

/// Why the image that comes closest does not do.
std::string nearestMiss(const Launch &launch, const gpus::Machine &machine) {
  const model::Target &gpu = machine.gpu;
  if (launch.outcome == Launch::NotInImage)
    return format("the driver picks the {0} image, which lacks the kernel",
                  launch.image->target.name());
  const auto distance = [&](const model::Image &image) {
    return std::tuple(image.target.processor != gpu.processor, image.target.sm > gpu.sm,
                      std::abs(int64_t{image.target.sm} - gpu.sm), !image.target.isVirtual);
  };
  const std::vector<model::Image> &images = launch.module->module.images;
  if (const model::Target *neighbour = gpus::blockingNeighbour(images, machine))
    return format("HIP gives up at this machine's {0}, which has no code; hide that GPU "
                  "with HIP_VISIBLE_DEVICES",
                  neighbour->name());
  const model::Image &nearest = *std::ranges::min_element(images, {}, distance);
  return format("{0} does not fit: {1}", nearest.target.name(), gpus::mismatch(nearest, gpu));
}

/// A line for each of the commonest sets of targets.
std::vector<std::string> describeGroups(const Failures &failures, const gpus::Machine &machine) {
  std::map<std::string, std::pair<uint64_t, const Launch *>> groups;
  const LinkedModule *module = nullptr;
  std::pair<uint64_t, const Launch *> *group = nullptr;
  for (const Launch *launch : failures) {
    if (std::exchange(module, launch->module) != launch->module)
      group =
          &groups.try_emplace(targetsPhrase(targetsOf(module->module)), 0, launch).first->second;
    ++group->first;
  }
  std::vector<std::pair<std::string, std::pair<uint64_t, const Launch *>>> largest(groups.begin(),
                                                                                   groups.end());
  std::ranges::stable_sort(largest, std::greater(),
                           [](const auto &entry) { return entry.second.first; });

  std::vector<std::string> notes;
  for (const auto &[targets, entry] : llvm::ArrayRef(largest).take_front(kExamples)) {
    const auto &[count, example] = entry;
    notes.push_back(format("{0}built for {1}; {2}", largest.size() == 1 ? "" : grouped(count) + " ",
                           targets, nearestMiss(*example, machine)));
  }
  const Launch &example = *largest[0].second.second;
  notes.push_back(failures.size() == 1
                      ? "in " + modulePhrase(*example.module)
                      : format("such as {0}, in {1}", shortName(example.kernel->name.view()),
                               modulePhrase(*example.module)));
  return notes;
}

uint32_t toolkitOf(const model::Module &module) {
  const auto cubin = std::ranges::find(module.images, model::ImageKind::Cubin, &model::Image::kind);
  return cubin == module.images.end() ? 0 : cubin->version;
}

/// How a failure is told, most urgent first.
enum class Tone : uint8_t { Error, Warning, NeedsNewer, Quiet, Untold };

Tone toneOf(const TriedLaunch &launch, const Trial &trial, bool isWhyNo) {
  const bool isQuiet = !launch.isRealGap();
  if (trial.isNamed && (isWhyNo || !isQuiet))
    return isWhyNo || launch.gap != Gap::NeedsNewer ? Tone::Error : Tone::NeedsNewer;
  if (isQuiet)
    return trial.isNamed || launch.outcome == Launch::NotInImage ? Tone::Quiet : Tone::Untold;
  // Build scripts list Jetsons for x86-64 too, and leave a stray module at the compiler's oldest
  // target.
  if (trial.isForOtherCpu() || (launch.gap == Gap::NeedsNewer && trial.answer == model::Answer::No))
    return Tone::Untold;
  return launch.gap == Gap::NeedsNewer ? Tone::NeedsNewer : Tone::Warning;
}

model::Finding describeFailures(const Failures &failures, const Trial &trial, Tone tone) {
  const model::Target &gpu = trial.machine.gpu;
  const LinkedModule &example = *failures[0]->module;
  model::Finding finding = findingAbout(
      failures, trial, tone == Tone::Error ? model::Severity::Error : model::Severity::Warning);
  finding.message = format("no code for {0} in {1}", gpu.name(), failuresPhrase(failures, trial));
  finding.notes = describeGroups(failures, trial.machine);
  // An archive may lack an entry because it is of another version than its library.
  finding.isExpected = tone == Tone::Quiet && !example.module.kpack;
  if (failures[0]->outcome == Launch::NotInImage) {
    finding.variant = kNotInImage;
    finding.runtimeError = missingNameError(gpu.vendor);
    finding.fix = "define the kernel for every target, and put only its body under #if";
    return finding;
  }
  finding.runtimeError = noImageError(gpu.vendor);
  if (const model::Target *neighbour =
          gpus::blockingNeighbour(example.module.images, trial.machine)) {
    finding.fix = buildFlag(*neighbour);
    return finding;
  }
  finding.fix = wasCompiledFor(example, gpu)
                    ? kLinkTargetsFix
                    : buildFlag(gpu) + toolkitPhrase(gpu, toolkitOf(example.module));
  if (vendorOf(example.module) != gpu.vendor) {
    finding.variant = kOtherVendor;
    finding.fix = gpu.vendor == model::Vendor::Amd
                      ? "add a build for HIP, with --offload-arch=" + gpu.name()
                      : "add a build for CUDA, with -arch=" + gpu.name();
  } else if (example.module.kpack) {
    blameArchive(example.module, gpu, finding);
  } else if (choosesKernelsUnseen(trial.file.file)) {
    finding.fix = format("use a release of this library that has code for {0}{1}", gpu.name(),
                         toolkitPhrase(gpu, 0));
  } else if (trial.answer != model::Answer::No && tone != Tone::Quiet) {
    finding.fix += "; if the gap is meant, accept it in a baseline";
  }
  if (finding.isExpected || tone == Tone::NeedsNewer)
    finding.message += format(", which {0} for {1} GPUs", failures.size() == 1 ? "is" : "are",
                              finding.isExpected ? "other" : "newer");
  if (llvm::any_of(example.module.images,
                   [&](const model::Image &image) { return gpus::needsOtherDefault(image, gpu); }))
    finding.notes.emplace_back("this takes the GPU to be sramecc+:xnack-, as it starts by default; "
                               "if it is set otherwise, add that to --gpu");
  return finding;
}

void noImageForVariables(const Trial &trial, Findings &findings) {
  const model::Target &gpu = trial.machine.gpu;
  std::vector<model::Name> names;
  const LinkedModule *example = nullptr;
  for (const LinkedModule &linked : trial.file.modules) {
    const model::Module &module = linked.module;
    if (!module.kernels.empty() || module.variables.empty() || !module.areImagesKnown ||
        !llvm::all_of(module.images,
                      [&](const model::Image &image) { return gpus::mismatch(image, gpu); }))
      continue;
    example = example ? example : &linked;
    for (const model::Registration &variable : module.variables)
      names.push_back(variable.name);
  }
  if (!example)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Warning));
  finding.variant = kOnlyVariables;
  // Headers such as Thrust's leave these in a module whose kernels are loaded by hand.
  finding.isExpected =
      llvm::all_of(names, [](model::Name name) { return isInternalName(name.view()); });
  if (finding.isExpected)
    finding.severity = model::Severity::Note;
  finding.variables = sortedNames(names);
  finding.message =
      format("no image for {0} holds {1}", gpu.name(),
             finding.variables.size() == 1 ? "variable " + shortName(finding.variables[0])
                                           : counted(finding.variables.size(), "variable"));
  finding.notes.push_back(format("registered by {0}, which has no kernel and is built for {1}",
                                 modulePhrase(*example),
                                 targetsPhrase(targetsOf(example->module))));
  finding.runtimeError = noImageError(gpu.vendor);
  finding.fix = buildFlag(gpu);
}

} // namespace

model::Finding findingAbout(const Failures &failures, const Trial &trial,
                            model::Severity severity) {
  model::Finding finding = trial.file.finding(severity);
  std::vector<model::Name> names;
  for (const Launch *launch : failures)
    names.push_back(launch->kernel->name);
  finding.kernels = sortedNames(std::move(names));
  return finding;
}

std::string failuresPhrase(const Failures &failures, const Trial &trial) {
  if (failures.size() == 1)
    return "kernel " + shortName(failures[0]->kernel->name.view());
  const bool byHand = failures[0]->module->isByHand();
  const uint64_t total = llvm::count_if(
      trial.launches, [&](const Launch &launch) { return launch.module->isByHand() == byHand; });
  return format("{0} of its {1}{2}", failures.size() == total ? "any" : grouped(failures.size()),
                counted(total, "kernel"),
                byHand && total != trial.launches.size() ? " that are loaded by hand" : "");
}

std::string buildFlag(const model::Target &gpu) {
  if (gpu.vendor == model::Vendor::Amd)
    return "add --offload-arch=" + gpu.name();
  return format("add -gencode arch=compute_{0},code=sm_{0} (Clang: --offload-arch=sm_{0})", gpu.sm);
}

void noImage(const Trial &trial, const Inputs &, Findings &findings) {
  std::map<Launch::Outcome, uint64_t> counts;
  for (const Launch &launch : trial.launches)
    counts[launch.outcome] += trial.file.decides(*launch.module);
  const Launch::Outcome commonest =
      counts[Launch::NotInImage] > counts[Launch::NoImage] ? Launch::NotInImage : Launch::NoImage;
  std::map<std::tuple<Tone, bool, Launch::Outcome>, Failures> groups;
  for (const TriedLaunch &launch : trial.launches) {
    if (launch.outcome != Launch::NoImage && launch.outcome != Launch::NotInImage)
      continue;
    const bool isWhyNo = trial.failsFor(model::Obstacle::NoImage) && launch.outcome == commonest &&
                         trial.file.decides(*launch.module);
    const bool isByHand = launch.module->isByHand();
    if (const Tone tone = toneOf(launch, trial, isWhyNo);
        tone != Tone::Untold && (trial.isNamed || !isByHand))
      groups[{tone, isByHand, launch.outcome}].push_back(&launch);
  }
  for (const auto &[key, failures] : groups)
    findings.push_back(describeFailures(failures, trial, std::get<Tone>(key)));
  if (trial.answer == model::Answer::No && trial.launches.empty())
    findings.emplace_back(trial.file.finding(model::Severity::Error)).message =
        format("no code for {0}: the file is for another vendor's GPUs", trial.machine.gpu.name());
  else if (trial.isNamed && !trial.file.isNarrowed)
    noImageForVariables(trial, findings);
}

} // namespace kernlink::rules
