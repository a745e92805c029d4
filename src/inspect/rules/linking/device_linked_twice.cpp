// A device link defines __cudaRegisterLinkedBinary_ID for each of its objects, and registers its
// image once all of them have been called. If the loader binds one call to another file, the count
// is never reached.
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void deviceLinkedTwice(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  for (const auto &[meeting, pairs] : inputs.replaced) {
    const auto isRegistrar = [](const auto &pair) { return pair.second->registersDeviceLink; };
    const uint64_t count = meeting.second == &file ? llvm::count_if(pairs, isRegistrar) : 0;
    if (count == 0)
      continue;
    std::vector<model::Name> kernels;
    for (const LinkedModule &linked : file.modules)
      if (linked.module.isDeviceLinked)
        for (const LinkedKernel &kernel : linked.kernels)
          kernels.push_back(kernel.name);
    if (kernels.empty() && file.isNarrowed)
      continue;
    model::Finding &finding = findings.emplace_back(
        file.finding(meeting.isCertain ? model::Severity::Error : model::Severity::Warning));
    finding.kernels = sortedNames(kernels);
    finding.message =
        format("{0} of its device link {1} also device-linked into {2}", counted(count, "object"),
               count == 1 ? "is" : "are", meeting.first->file.path);
    finding.notes = {
        "both export " +
            shortName(llvm::find_if(pairs, isRegistrar)->second->exported.symbol.view()),
        format("{0}, the loader binds both to one, and the image of the later file is never "
               "registered",
               meeting.condition())};
    finding.runtimeError = "\"invalid device function\" (98) or \"invalid resource handle\" (400)";
    finding.fix = "device-link each object into one file only: take the -rdc archive out of one "
                  "link, or make it a shared library";
  }
}

} // namespace kernlink::rules
