// `check` runs as a child: linking its disassemblers in would slow the start of every compile.
#include "launcher/compile/object_check.h"

#include "process/workspace.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/Support/JSON.h>

namespace kernlink::launcher {
namespace {

constexpr auto kFaultsOfCompile = std::to_array<model::RuleInfo>(
    {{"missing-kernel"}, {"missing-variable"}, {"unregistered-launch"}});

llvm::Expected<ObjectCheck> parseReport(llvm::StringRef report) {
  KL_TRY(const llvm::json::Value root, llvm::json::parse(report));
  const llvm::json::Array *findings =
      root.getAsObject() ? root.getAsObject()->getArray("findings") : nullptr;
  if (!findings)
    return fail("its report has no findings");
  ObjectCheck check;
  check.mayHaveGpuCode = !findings->empty() || root.getAsObject()->getInteger("file_count") != 0;
  for (const llvm::json::Value &value : *findings) {
    std::string id;
    model::Finding finding{};
    llvm::json::Path::Root where;
    llvm::json::ObjectMapper fields(value, where);
    if (!fields || !fields.map("id", id) || !fields.map("file", finding.file) ||
        !fields.map("message", finding.message) || !fields.mapOptional("notes", finding.notes) ||
        !fields.mapOptional("kernels", finding.kernels))
      return where.getError();
    if (id == "files-disagree")
      llvm::append_range(check.disputedKernels, finding.kernels);
    if (id == "unreadable")
      check.whyIncomplete = format("{0}: {1}", finding.file, finding.message);
    finding.rule = std::ranges::find(kFaultsOfCompile, id, &model::RuleInfo::id);
    if (finding.rule != kFaultsOfCompile.end())
      check.faults.push_back(std::move(finding));
  }
  return check;
}

} // namespace

llvm::Expected<ObjectCheck> checkObjects(llvm::ArrayRef<std::string> paths,
                                         process::Supervisor &supervisor) {
  Words command = {process::besideExecutable("kernlink"), "check", "--json", "--"};
  llvm::append_range(command, paths);
  KL_TRY(const process::Outcome outcome, supervisor.run({command}));
  llvm::Expected<ObjectCheck> check = parseReport(outcome.out);
  if (check)
    return check;
  const std::string cause = llvm::toString(check.takeError());
  return ObjectCheck{.whyIncomplete =
                         "`kernlink check` failed: " +
                         (outcome.err.empty() ? cause : llvm::StringRef(outcome.err).trim().str())};
}

std::string renderFaults(llvm::ArrayRef<model::Finding> faults, llvm::StringRef severity) {
  std::string text;
  for (const model::Finding &fault : faults) {
    text += format("{0}: {1}: {2} [{3}]\n", printable(fault.file), severity,
                   printable(fault.message), fault.id());
    for (const std::string &note : fault.notes)
      text += ">>> " + printable(note) + "\n";
  }
  return text;
}

} // namespace kernlink::launcher
