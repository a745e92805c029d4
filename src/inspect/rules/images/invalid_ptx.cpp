#include "inspect/rules/images/no_image.h"

namespace kernlink::rules {

void invalidPtx(const Trial &trial, const Inputs &, Findings &findings) {
  Failures failures;
  for (const TriedLaunch &launch : trial.launches)
    if (launch.image && !launch.image->refusal.empty())
      failures.push_back(&launch);
  if (failures.empty())
    return;
  const Launch &example = *failures[0];
  model::Finding &finding =
      findings.emplace_back(findingAbout(failures, trial, model::Severity::Error));
  finding.message = format("the driver cannot compile the PTX of {0} on {1}",
                           failuresPhrase(failures, trial), trial.machine.gpu.name());
  finding.notes = {
      format("in the {0} image, {1}", example.image->target.name(), example.image->refusal.view())};
  finding.runtimeError = "\"a PTX JIT compilation failed\" (218)";
  finding.fix = "save the PTX as plain ASCII, with a line feed at the end of each line";
}

} // namespace kernlink::rules
