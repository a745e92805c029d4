#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void wrongCpu(const Trial &trial, const Inputs &, Findings &findings) {
  if (!trial.isForOtherCpu())
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.gpu = trial.machine.gpu.name();
  finding.message = format("it is for x86-64, and {0} comes with an Arm CPU",
                           trial.machine.product.empty() ? finding.gpu : trial.machine.product);
  finding.runtimeError = "\"Exec format error\", or the loader does not find the library";
  finding.fix = "build it for AArch64";
}

} // namespace kernlink::rules
