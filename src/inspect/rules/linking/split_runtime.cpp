// Each static copy of the runtime knows only its own file's kernels, and keeps its own launch
// configuration and last error.
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

void splitRuntime(const Inputs &inputs, Findings &findings) {
  for (const auto &[meeting, pairs] : inputs.replaced) {
    const auto callsRuntime = [](const auto &pair) {
      return !pair.first->runtimeCall.empty() || !pair.second->runtimeCall.empty();
    };
    const uint64_t count = llvm::count_if(pairs, callsRuntime);
    if (count == 0 || llvm::all_of(meeting.second->modules, [](const LinkedModule &linked) {
          return linked.kernels.empty();
        }))
      continue;
    const auto &[first, second] = *llvm::find_if(pairs, callsRuntime);
    model::Finding &finding =
        findings.emplace_back(meeting.second->finding(model::Severity::Warning));
    finding.subject = "weak-functions";
    finding.message = format("it shares {0} with {1}, but not a runtime",
                             counted(count, "weak function"), meeting.first->file.path);
    finding.notes = {
        format("{0} calls the static runtime, for {1}", shortName(first->exported.symbol.view()),
               first->runtimeCall.empty() ? second->runtimeCall : first->runtimeCall),
        format("{0}, the loader keeps one copy, whose runtime does not know the other file's "
               "kernels and errors",
               meeting.condition())};
    finding.runtimeError = "a launch does nothing, or fails with \"invalid device function\" (98) "
                           "or \"__global__ function call is not configured\" (52)";
    finding.fix = "link both with -cudart shared, or compile with -Xcompiler -fvisibility=hidden, "
                  "or link with -Bsymbolic-functions";
  }
}

} // namespace kernlink::rules
