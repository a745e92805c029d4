// A device variable belongs to one image. Device code of another file never sees it, so two files
// that define one have two.
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

struct Definition {
  const model::Registration *variable;
  bool isDeviceLinked;
};

/// Each file is meant to have its own of these. Empty objects in headers take one byte.
bool isPrivate(const model::Registration &variable) {
  return variable.size <= 1 || hasInternalLinkage(variable.name);
}

} // namespace

void duplicateVariable(const Inputs &inputs, Findings &findings) {
  Namesakes<Definition> definitions;
  for (const LinkedFile &file : inputs.files)
    for (const LinkedModule &linked : file.modules)
      for (const model::Registration &variable : linked.module.variables)
        if (file.linkedBinary() && !file.isNarrowed && !isPrivate(variable))
          definitions.add(variable.name, file, {&variable, linked.module.isDeviceLinked});
  const auto clashes = [](const Meeting &meeting, const Definition &a, const Definition &b) {
    return meeting.isLikely() && ((a.isDeviceLinked && b.isDeviceLinked) ||
                                  areBound(meeting, a.variable->exported, b.variable->exported));
  };
  for (const auto &[meeting, pairs] : definitions.pairs(clashes)) {
    std::vector<model::Name> names;
    for (const auto &pair : pairs)
      names.push_back(pair.second.variable->name);
    model::Finding &finding =
        findings.emplace_back(meeting.second->finding(model::Severity::Warning));
    finding.variables = sortedNames(names);
    const std::string example = shortName(finding.variables[0]);
    finding.message =
        format("{0} also in the {1} of {2}",
               names.size() == 1 ? "device variable " + example + " is"
                                 : counted(names.size(), "device variable") + " are",
               pairs[0].first.isDeviceLinked ? "device link" : "images", meeting.first->file.path);
    if (names.size() > 1)
      finding.notes.push_back("such as " + example);
    finding.notes.emplace_back("each file's kernels use their own copy");
    finding.runtimeError = "none: what the host or a kernel writes to one copy is not in the other";
    if (meeting.second->vendor() == model::Vendor::Amd)
      finding.runtimeError += "; before ROCm 6.4, it may be an abort as HIP starts";
    finding.fix = "put the variable and all device code that uses it into one device link, or "
                  "pass its address to the kernels";
  }
}

} // namespace kernlink::rules
