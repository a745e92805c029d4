#include "cli/prune_output.h"

#include "cli/progress_line.h"
#include "inspect/commands/common.h"
#include "inspect/report/prune_report.h"
#include "prune/choose/encoding.h"
#include "prune/prune.h"
#include "prune/temporary_file.h"
#include "support/output_file.h"
#include "support/text.h"

namespace kernlink::cli {
namespace {

/// Says which files were refused, and gives the exit code.
int reportRefusals(llvm::ArrayRef<model::Pruning> outcomes) {
  int exitCode = kExitOk;
  for (const model::Pruning &outcome : outcomes) {
    if (outcome.status == model::Pruning::Failed) {
      printError(outcome.path + ": " + outcome.error);
      exitCode = kExitNotChecked;
    } else if (outcome.status == model::Pruning::DoesNotRun) {
      printError(format("{0}: left alone, as it does not run on {1}; kernlink check tells why",
                        outcome.path,
                        report::targetList(model::gpusWith(model::Answer::No, outcome.gpus))));
      exitCode = std::max<int>(exitCode, kExitFinding);
    }
    exitCode = std::max(exitCode, reportRefusals(outcome.members));
  }
  return exitCode;
}

} // namespace

llvm::Expected<int> run(const prune::Options &options) {
  const prune::Janitor janitor;
  KL_TRY(const rules::Question question, commands::questionOf({}, {options.gpus, options.drivers}));
  KL_TRY(const model::PruneRun run, prune::prune(options, question, ProgressLine().listener()));
  if (run.files.empty() && run.outwardLinks.empty())
    return fail("no GPU code was found");
  KL_CHECK(print(options.json ? report::pruneJson(run, options.dryRun)
                              : report::pruneText(run, options.dryRun, options.verbose)));
  if (options.compress && prune::mayMixUpBundles({question.machines}))
    llvm::errs() << "kernlink: note: HIP bundles that are plain stay so, as one build of ROCm 6.4 "
                    "confuses compressed ones; to compress them, name a --driver of ROCm 6.2, "
                    "6.3, or 7.1 or later\n";
  return reportRefusals(run.files);
}

} // namespace kernlink::cli
