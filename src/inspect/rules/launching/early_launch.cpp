#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void earlyLaunch(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const bool isCertain : {true, false}) {
    model::Finding finding =
        file.finding(isCertain ? model::Severity::Error : model::Severity::Warning);
    std::vector<model::Name> kernels;
    for (const LinkedModule &linked : file.modules) {
      for (const LinkedKernel &kernel : linked.kernels) {
        for (const model::LaunchSite *site : kernel.sites) {
          if (!site->earlyConstructor || site->isAlwaysEarly != isCertain)
            continue;
          kernels.push_back(kernel.name);
          if (kernels.size() == 1)
            finding.notes = {"launched at " + placePhrase(site->place),
                             "from the constructor at " + placePhrase(*site->earlyConstructor),
                             "registered later, by " + modulePhrase(linked)};
        }
      }
    }
    if (kernels.empty())
      continue;
    finding.kernels = sortedNames(kernels);
    finding.message = format("a constructor {0} {1} before the registration",
                             isCertain ? "launches" : "may launch", kernelsPhrase(finding.kernels));
    finding.runtimeError = forVendor(
        file.vendor(), "\"invalid device function\" (98) or \"invalid resource handle\" (400)",
        "hipErrorInvalidDeviceFunction (98)");
    finding.fix = "launch at first use and not from a static initializer, or compile with "
                  "kernlink-cc, which makes Clang register first";
    findings.push_back(std::move(finding));
  }
}

} // namespace kernlink::rules
