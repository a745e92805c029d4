#include "inspect/rules/each_rule.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/rules/linking/diversions.h"

namespace kernlink::rules {
namespace {

bool hasImageFor(const LinkedModule &linked, const model::Target &gpu) {
  return !linked.module.areImagesKnown || gpus::pick(linked.module.images, {gpu});
}

/// If the copy runs on some GPU that the caller was built for, the caller may keep to those.
bool alwaysFails(const Diversion &diversion) {
  return diversion.isCertain() &&
         llvm::none_of(diversion.own->module.images, [&](const model::Image &image) {
           return hasImageFor(*diversion.launched, gpus::gpuOf(image.target));
         });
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
  const bool isGuess = !example->meeting && !example->isCertain();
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
