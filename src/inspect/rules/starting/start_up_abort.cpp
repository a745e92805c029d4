// Old HIP runtimes look for each module's image as they start, and abort if one has none. So a
// module that is never used, which is harmless elsewhere, takes the whole process with it.
#include "inspect/rules/images/no_image.h"

namespace kernlink::rules {

void startUpAbort(const Trial &trial, const Inputs &, Findings &findings) {
  // Seen: 5.2.3 aborts, and 5.7.1 does not. The releases between are taken to abort.
  constexpr uint32_t kFirstTolerantRocm = 57;
  const gpus::Machine &machine = trial.machine;
  if (machine.gpu.vendor != model::Vendor::Amd || !machine.driver ||
      *machine.driver >= gpus::rocmRelease(kFirstTolerantRocm) || trial.answer == model::Answer::No)
    return;
  for (const LinkedModule &linked : trial.file.modules) {
    const std::vector<model::Image> &images = linked.module.images;
    if (linked.module.loading != model::Loading::Registered || !linked.module.areImagesKnown ||
        images.empty() || images[0].target.vendor != model::Vendor::Amd ||
        gpus::pick(images, machine))
      continue;
    model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
    finding.subject = "module";
    finding.message =
        format("a module has no code for {0}, which ROCm before 5.7 does not tolerate",
               machine.gpu.name());
    finding.notes.push_back(format("{0} is built for {1}", modulePhrase(linked),
                                   targetsPhrase(targetsOf(linked.module))));
    finding.runtimeError = "an abort at the first call into HIP, whatever is launched";
    finding.fix = buildFlag(machine.gpu) + ", or use ROCm 5.7 or later";
    return;
  }
}

} // namespace kernlink::rules
