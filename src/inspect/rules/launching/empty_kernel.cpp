#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

bool isLaunchedInVain(const LinkedKernel &kernel) {
  return !kernel.sites.empty() && kernel.hasCode() && kernel.namedGpus.empty() &&
         llvm::all_of(kernel.code, [](const model::Kernel *code) {
           return !code || (code->body == model::Body::Empty && !code->parameters.empty());
         });
}

} // namespace

void emptyKernel(const LinkedFile &file, const Inputs &, Findings &findings) {
  std::vector<std::pair<const LinkedModule *, const LinkedKernel *>> empty;
  for (const LinkedModule &linked : file.modules)
    for (const LinkedKernel &kernel : linked.kernels)
      if (isLaunchedInVain(kernel) && linked.isFullyRead() && !isTunedByItsLibrary(kernel.name))
        empty.emplace_back(&linked, &kernel);
  if (empty.empty() || choosesKernelsUnseen(file.file))
    return;
  // A template is often instantiated for cases that it has nothing to do for.
  std::erase_if(empty, [](const auto &entry) {
    return hasSibling(*entry.first, *entry.second,
                      [](const LinkedKernel &other) { return other.hasWorkingCode(); });
  });
  if (empty.empty())
    return;
  std::vector<model::Name> names;
  for (const LinkedKernel *kernel : llvm::make_second_range(empty))
    names.push_back(kernel->name);
  const auto [module, example] = empty.front();
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Warning));
  finding.kernels = sortedNames(names);
  finding.message =
      format("{0} {1} launched, and empty in every image", kernelsPhrase(finding.kernels),
             finding.kernels.size() == 1 ? "is" : "are");
  if (finding.kernels.size() > 1)
    finding.notes.push_back("such as " + shortName(example->name.view()));
  finding.notes.push_back(format("in {0}, built for {1}", modulePhrase(*module),
                                 targetsPhrase(targetsOf(module->module))));
  finding.notes.push_back("launched at " + placePhrase(example->sites.front()->place));
  finding.runtimeError = "none: the launch has no effect";
  finding.fix =
      "if an #if leaves its body out, build for the target or with the macro that it asks for";
}

} // namespace kernlink::rules
