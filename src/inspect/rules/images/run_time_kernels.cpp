#include "inspect/rules/each_rule.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {

void runTimeKernels(const Inputs &inputs, Findings &findings) {
  std::set<std::string> packages;
  const LinkedFile *first = nullptr;
  for (const LinkedFile &file : inputs.files) {
    const model::Package &package = file.file.package;
    // The compiler's own package runs no kernel.
    if (file.file.needs.compilesKernels && !package.name.empty() &&
        !llvm::StringRef(package.name).contains("rtc")) {
      packages.insert(package.name);
      first = first ? first : &file;
    }
  }
  if (!first)
    return;
  model::Finding &finding = findings.emplace_back(first->finding(model::Severity::Note));
  finding.isAboutMachine = true;
  finding.message = format("kernels that are compiled at run time cannot be judged: {0}",
                           llvm::join(packages, ", "));
}

} // namespace kernlink::rules
