#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void unregisteredLaunch(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  for (const model::Binary &binary : file.file.binaries) {
    model::Finding finding = file.finding(model::Severity::Error, &binary);
    std::vector<model::Name> kernels;
    uint64_t count = 0;
    for (const model::NullLaunch &launch : binary.nullLaunches) {
      if (!inputs.question.filter.matches(launch.kernel))
        continue;
      if (!launch.kernel.empty())
        kernels.push_back(launch.kernel);
      if (++count <= kExamples)
        finding.notes.push_back("launched at " + placePhrase(launch.place));
    }
    if (count == 0)
      continue;
    finding.kernels = sortedNames(kernels);
    if (kernels.size() == count) {
      finding.message = "launch of " + kernelsPhrase(finding.kernels) + " that nothing registers";
    } else {
      finding.message = count == 1 ? "a launch has no kernel"
                                   : format("{0} launches have no kernel", grouped(count));
      finding.subject = format("{0}-launches", count);
    }
    finding.notes.emplace_back(
        "nvcc launches a null pointer for a template that only the host side instantiates");
    finding.runtimeError = "\"invalid device function\" (98)";
    finding.fix =
        "move the launch out of #ifndef __CUDA_ARCH__, or instantiate the kernel explicitly";
    findings.push_back(std::move(finding));
  }
}

} // namespace kernlink::rules
