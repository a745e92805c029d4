// Each file has a handle of its own for a template kernel, but the inline or template host function
// that launches it is kept once. So all callers launch the copy of the file that won.
#include "inspect/rules/each_rule.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/link/known_libraries.h"
#include "support/demangle.h"

namespace kernlink::rules {
namespace {

/// A kernel whose launches go to another module's copy of it.
struct Diversion {
  model::Name kernel;
  const LinkedModule *own;
  const LinkedModule *launched;
  const Meeting *meeting = nullptr; ///< Set if the loader does it, and not the linker.
};

void addLinkersDiversions(const LinkedFile &file, std::vector<Diversion> &diversions) {
  std::vector<Diversion> unused;
  for (const LinkedModule &linked : file.modules)
    linked.forEachRegistration([&](const model::Registration &kernel) {
      if (kernel.isUnused && !isProbe(kernel.name))
        unused.push_back({kernel.name, &linked, nullptr});
    });
  if (unused.empty())
    return;
  std::unordered_multimap<model::Name, const LinkedModule *> used;
  for (const LinkedModule &linked : file.modules)
    for (const model::Registration &kernel : linked.module.kernels)
      if (!kernel.isUnused)
        used.emplace(kernel.name, &linked);
  // Of several copies that are in use, we cannot tell which took its place.
  for (const Diversion &diversion : unused)
    if (used.count(diversion.kernel) == 1)
      diversions.push_back({diversion.kernel, diversion.own, used.find(diversion.kernel)->second});
}

using Launched = std::pair<const LinkedModule *, const model::Registration *>;

std::unordered_map<uint64_t, Launched> kernelsByHandle(const LinkedFile &file) {
  std::unordered_map<uint64_t, Launched> kernels;
  for (const LinkedModule &linked : file.modules)
    linked.forEachRegistration(
        [&](const model::Registration &kernel) { kernels[kernel.handle] = {&linked, &kernel}; });
  return kernels;
}

void addLoadersDiversions(const ReplacedFunctions::value_type &replaced,
                          std::vector<Diversion> &diversions) {
  const auto &[meeting, pairs] = replaced;
  const auto winners = kernelsByHandle(*meeting.first);
  const auto losers = kernelsByHandle(*meeting.second);
  for (const auto &[first, second] : pairs) {
    std::unordered_map<model::Name, Launched> launched;
    for (const uint64_t handle : first->launchedHandles)
      if (const auto found = winners.find(handle); found != winners.end())
        launched[found->second.second->name] = found->second;
    for (const uint64_t handle : second->launchedHandles) {
      const auto own = losers.find(handle);
      const auto other =
          own == losers.end() ? launched.end() : launched.find(own->second.second->name);
      // One handle for both is interposed-kernel.
      if (other != launched.end() &&
          !areBound(meeting, other->second.second->exported, own->second.second->exported))
        diversions.push_back({other->first, own->second.first, other->second.first, &meeting});
    }
  }
}

bool hasImageFor(const LinkedModule &linked, const model::Target &gpu) {
  return !linked.module.areImagesKnown || gpus::pick(linked.module.images, {gpu});
}

/// A file has a template kernel only if it uses it, but has a header's static one in any case. Only
/// a template's name holds its return type.
bool isMergeCertain(const Diversion &diversion) {
  return diversion.meeting ? diversion.meeting->isCertain
                           : demangled(diversion.kernel.view()).starts_with("void ");
}

/// If the copy runs on some GPU that the caller was built for, the caller may keep to those.
bool alwaysFails(const Diversion &diversion) {
  return isMergeCertain(diversion) &&
         llvm::none_of(diversion.own->module.images, [&](const model::Image &image) {
           return hasImageFor(*diversion.launched, gpus::gpuOf(image.target));
         });
}

std::vector<Diversion> diversionsOf(const LinkedFile &file, const ReplacedFunctions &replaced) {
  std::vector<Diversion> diversions;
  if (file.linkedBinary())
    addLinkersDiversions(file, diversions);
  for (const auto &entry : replaced)
    if (entry.first.second == &file)
      addLoadersDiversions(entry, diversions);
  return diversions;
}

} // namespace

void mergedLauncher(const Trial &trial, const Inputs &inputs, Findings &findings) {
  const std::vector<Diversion> diversions = diversionsOf(trial.file, inputs.replaced);
  const model::Target &gpu = trial.machine.gpu;
  std::vector<model::Name> kernels;
  const Diversion *example = nullptr;
  bool isError = false;
  for (const Diversion &diversion : diversions) {
    if (!hasImageFor(*diversion.own, gpu) || hasImageFor(*diversion.launched, gpu))
      continue;
    kernels.push_back(diversion.kernel);
    if (isError)
      continue;
    isError = alwaysFails(diversion);
    if (!example || isError)
      example = &diversion;
  }
  if (!example)
    return;
  model::Finding &finding = findings.emplace_back(
      trial.file.finding(isError ? model::Severity::Error : model::Severity::Warning));
  const bool isGuess = !example->meeting && !isMergeCertain(*example);
  finding.gpu = gpu.name();
  finding.kernels = sortedNames(kernels);
  finding.message =
      format("the host {2} another file's copy of {0}, which has no code for {1}",
             kernelsPhrase(finding.kernels), finding.gpu, isGuess ? "may launch" : "launches");
  if (finding.kernels.size() > 1)
    finding.notes.push_back("such as " + shortName(example->kernel.view()));
  finding.notes.push_back(
      format("registered by {0}, built for {1}, but {2}", modulePhrase(*example->own),
             targetsPhrase(targetsOf(example->own->module)),
             isGuess ? "never launched; if that file calls a launcher, it was merged"
                     : "its launcher was merged"));
  finding.notes.push_back(
      format("with that of {0}{1}, built for {2}", modulePhrase(*example->launched),
             example->meeting ? " in " + example->meeting->first->file.path : "",
             targetsPhrase(targetsOf(example->launched->module))));
  finding.runtimeError = noImageError(gpu.vendor);
  finding.fix = "build both files for the same targets, or make the inline or template function "
                "that launches the kernel static";
}

} // namespace kernlink::rules
