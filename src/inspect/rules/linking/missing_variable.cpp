#include "inspect/rules/each_rule.h"
#include "inspect/rules/linking/device_link_inputs.h"

#include <unordered_map>

namespace kernlink::rules {

void missingVariable(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const LinkedModule &linked : file.modules) {
    if (file.isNarrowed || linked.module.variables.empty() || !linked.isFullyRead())
      continue;
    std::unordered_multimap<model::Name, std::pair<const model::Image *, uint64_t>> sizes;
    for (const model::Image &image : linked.module.images)
      for (const model::Variable &variable : image.variables)
        sizes.emplace(variable.name, std::pair(&image, variable.size));

    std::vector<model::Name> names;
    std::vector<std::string> causes;
    for (const model::Registration &variable : linked.module.variables) {
      const auto [first, last] = sizes.equal_range(variable.name);
      const auto differing = std::find_if(
          first, last, [&](const auto &entry) { return entry.second.second != variable.size; });
      // An array of no elements takes one byte on the device.
      if (first == last ? linked.isUnused(variable.name) : differing == last || variable.size == 0)
        continue;
      names.push_back(variable.name);
      if (causes.size() <= kExamples)
        causes.push_back(
            first == last
                ? format("variable {0} is in no device image", shortName(variable.name.view()))
                : format("variable {0} has {1} on the host and {2} on {3}",
                         shortName(variable.name.view()), counted(variable.size, "byte"),
                         grouped(differing->second.second),
                         differing->second.first->target.name()));
    }
    if (names.empty())
      continue;
    model::Finding &finding =
        findings.emplace_back(file.finding(model::Severity::Error, &linked.binary));
    finding.variables = sortedNames(names);
    finding.message = names.size() == 1 ? causes[0]
                                        : counted(names.size(), "variable") +
                                              " are missing from the images or differ in size";
    if (names.size() > 1)
      finding.notes = causes;
    finding.notes.push_back("registered by " + modulePhrase(linked));
    finding.runtimeError =
        llvm::all_of(names, [&](model::Name name) { return sizes.contains(name); })
            ? "none, or \"invalid argument\" (1): a copy has the wrong size"
            : forVendor(vendorOf(linked.module), "\"invalid device symbol\" (13)",
                        "an abort with \"Cannot create GlobalVar Obj\"");
    if (blameLinkTargets(linked, finding))
      continue;
    if (llvm::any_of(names, [&](model::Name name) {
          return !sizes.contains(name) && hasInternalLinkage(name);
        })) {
      finding.notes.emplace_back("it has internal linkage, as a const or static variable has, so "
                                 "the device compiler may fold it away or hide it");
      finding.fix = "declare it extern, or drop the const or static, or compile with kernlink-cc";
    } else {
      finding.fix = "declare it alike on both sides; one guess is __CUDA_ARCH__ or "
                    "__HIP_DEVICE_COMPILE__ around it or its type";
    }
  }
}

} // namespace kernlink::rules
