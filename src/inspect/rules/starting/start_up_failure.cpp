// Old HIP runtimes look for each module's image as they start, and abort or give up if one has
// none. So a module that is never used, which is harmless elsewhere, takes the whole process with
// it.
#include "inspect/rules/images/no_image.h"

namespace kernlink::rules {

void startUpFailure(const Trial &trial, const Inputs &, Findings &findings) {
  const gpus::Machine &machine = trial.machine;
  const LinkedModule *foreign = machine.driver ? trial.foreignHipModule() : nullptr;
  if (!foreign)
    return;
  const gpus::Driver tolerant = gpus::firstTolerantRocm(machine.driver->version[0]);
  if (*machine.driver >= tolerant)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.subject = "module";
  finding.message = format("a module has no code for {0}, and so {1} runs no kernel at all",
                           machine.gpu.name(), machine.driver->name());
  finding.notes.push_back(format("{0} is built for {1}", modulePhrase(*foreign),
                                 targetsPhrase(targetsOf(foreign->module))));
  finding.runtimeError =
      "an abort, a crash or hipErrorSharedObjectInitFailed (303), whatever is launched";
  finding.fix = format("{0}, or use {1}", buildFlag(machine.gpu), tolerant.name());
}

} // namespace kernlink::rules
