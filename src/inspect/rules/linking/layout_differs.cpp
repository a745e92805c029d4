#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void layoutDiffers(const LinkedFile &file, const Inputs &, Findings &findings) {
  model::Finding finding = file.finding(model::Severity::Warning);
  std::vector<model::Name> kernels;
  for (const LinkedModule &linked : file.modules) {
    for (const LinkedKernel &kernel : linked.kernels) {
      const auto *first =
          llvm::find_if(kernel.code, [](const model::Kernel *code) { return code; });
      const auto *other = std::find_if(first, kernel.code.end(), [&](const model::Kernel *code) {
        return code && !haveSameSizes(*code, **first);
      });
      if (other == kernel.code.end())
        continue;
      const auto describe = [&](const model::Kernel *const *code) {
        return format("{0} on {1}", shortened(layoutPhrase(**code), 80),
                      linked.module.images[code - kernel.code.begin()].target.name());
      };
      kernels.push_back(kernel.name);
      if (kernels.size() <= kExamples) {
        finding.notes.push_back(
            format("{0}, in {1}", shortName(kernel.name.view()), modulePhrase(linked)));
        finding.notes.push_back(
            format("  parameter bytes: {0}, but {1}", describe(first), describe(other)));
      }
    }
  }
  if (kernels.empty())
    return;
  finding.kernels = sortedNames(kernels);
  finding.message =
      format("the parameters of {0} differ between images", kernelsPhrase(finding.kernels));
  finding.runtimeError =
      "none: the host passes one layout, so on some GPU the kernel reads wrong arguments";
  finding.fix = "keep __CUDA_ARCH__ and other per-target macros out of the parameters' types";
  findings.push_back(std::move(finding));
}

} // namespace kernlink::rules
