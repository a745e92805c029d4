#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void driverTooNew(const Trial &trial, const Inputs &, Findings &findings) {
  if (!trial.isDriverTooNew())
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.gpu = trial.machine.gpu.name();
  finding.message =
      format("{0} no longer supports {1}", driverPhrase(*trial.machine.driver), finding.gpu);
  finding.runtimeError = noDeviceError(trial.machine.gpu.vendor);
  finding.fix = format("use driver {0}, the last branch for that GPU",
                       gpus::lastDriver(trial.machine.gpu)->name());
}

} // namespace kernlink::rules
