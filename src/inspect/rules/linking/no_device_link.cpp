#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void noDeviceLink(const LinkedFile &file, const Inputs &, Findings &findings) {
  std::vector<const LinkedModule *> unlinked;
  std::vector<model::Name> kernels;
  for (const LinkedModule &linked : file.modules) {
    if (!linked.binary.isLinked || linked.module.loading != model::Loading::BeforeLink ||
        linked.module.lostItsImages)
      continue;
    unlinked.push_back(&linked);
    for (const LinkedKernel &kernel : linked.kernels)
      kernels.push_back(kernel.name);
  }
  if (unlinked.empty())
    return;
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.kernels = sortedNames(kernels);
  finding.message = format("the relocatable device code of {0} was never device-linked",
                           counted(unlinked.size(), "module"));
  for (const LinkedModule *linked : llvm::ArrayRef(unlinked).take_front(kExamples))
    if (!linked->module.location.text().empty() || !linked->module.source.empty())
      finding.notes.push_back("compiled with -rdc=true or -fgpu-rdc: " + modulePhrase(*linked));
  finding.runtimeError =
      forVendor(file.vendor(),
                "loading fails with \"undefined symbol: __cudaRegisterLinkedBinary...\", or "
                "launches with \"invalid device function\" (98)",
                "loading fails with \"undefined symbol: __hip_fatbin...\", or launches with "
                "hipErrorInvalidDeviceFunction (98)");
  finding.fix = "link with nvcc, or clang --offload-link or --hip-link; in CMake, set "
                "CUDA_RESOLVE_DEVICE_SYMBOLS";
}

} // namespace kernlink::rules
