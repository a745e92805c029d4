// A program with a copy relocation, or with a PLT entry as a function's address, has an address of
// its own for a library's symbol. The library must then register that one, which it learns from
// the loader unless it was linked to bind its own symbols.
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void copiedHandle(const LinkedFile &file, const Inputs &, Findings &findings) {
  const model::Binary *binary = file.linkedBinary();
  if (!binary || binary->linkage.copiedBy.empty())
    return;
  std::string program;
  const auto collect = [&](const model::Registration &entry, std::vector<model::Name> &names) {
    const auto copy = binary->linkage.copiedBy.find(entry.exported.symbol);
    if (copy == binary->linkage.copiedBy.end() || entry.exported.isPreemptible)
      return;
    program = copy->second;
    names.push_back(entry.name);
  };
  std::vector<model::Name> kernels;
  std::vector<model::Name> variables;
  for (const LinkedModule &linked : file.modules) {
    linked.forEachRegistration([&](const model::Registration &entry) { collect(entry, kernels); });
    for (const model::Registration &entry : linked.module.variables)
      if (!file.isNarrowed)
        collect(entry, variables);
  }
  if (program.empty())
    return;
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Warning));
  finding.kernels = sortedNames(kernels);
  finding.variables = sortedNames(variables);
  finding.message =
      format("{0} has an address of its own for {1}, which is not registered", program,
             kernels.empty() ? "variable " + shortName(finding.variables[0])
                             : kernelsPhrase(finding.kernels));
  finding.notes.emplace_back("the program is not position-independent throughout, and the library "
                             "binds its own symbols, as with -Bsymbolic");
  finding.runtimeError =
      forVendor(file.vendor(), "\"invalid device function\" (98) or \"invalid device symbol\" (13)",
                "hipErrorInvalidDeviceFunction (98) or hipErrorInvalidSymbol (13)");
  finding.fix = "compile the program with -fPIC, or link the library without -Bsymbolic";
}

} // namespace kernlink::rules
