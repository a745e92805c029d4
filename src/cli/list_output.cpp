#include "cli/inspect_output.h"

#include "cli/progress_line.h"
#include "inspect/commands/common.h"
#include "inspect/report/prune_report.h"
#include "prune/choose/usage.h"
#include "support/error.h"
#include "support/output_file.h"

#include <unistd.h>

namespace kernlink::cli {
namespace {

std::string render(const commands::Listed &listed, const commands::ListOptions &options) {
  const report::Style style = styleOf(options, STDOUT_FILENO);
  const llvm::ArrayRef<model::File> files = listed.files;
  if (options.json)
    return report::listJson(files);
  if (options.registered)
    return report::registeredText(files, options.listsVariables, style);
  if (options.listsKernels || options.listsVariables)
    return (options.listsKernels ? report::kernelsText(files, style) : "") +
           (options.listsVariables ? report::variablesText(files, style) : "");
  if (options.kernels.empty())
    return report::summaryText(files);
  return report::summaryText(files) + "\n" + report::explanationText(listed.explanations, style);
}

int exitCodeAfter(llvm::ArrayRef<model::Finding> unread) {
  return llvm::all_of(unread, std::mem_fn(&model::Finding::isOpaqueImage)) ? kExitOk
                                                                           : kExitNotChecked;
}

bool asksForUsage(const commands::ListOptions &options) {
  return !options.gpus.empty() && options.kernels.empty() && !options.json && !options.registered &&
         !options.listsKernels && !options.listsVariables;
}

llvm::Expected<std::string> usageReport(llvm::ArrayRef<model::File> files,
                                        const commands::ListOptions &options) {
  KL_TRY(const rules::Question question, commands::questionOf(options, options));
  const model::Usage usage = prune::usageOf(files, question);
  if (usage.files.empty())
    return fail("no GPU code was found");
  return report::usageText(usage, options.verbose);
}

} // namespace

llvm::Expected<int> run(const commands::ListOptions &options) {
  KL_TRY(const commands::Listed listed, commands::list(options, ProgressLine().listener()));
  for (const model::Finding &finding : listed.unread)
    complain(finding, options);
  if (llvm::all_of(listed.files, [](const model::File &file) {
        return file.binaries.empty() && file.error.empty();
      }))
    return fail("no GPU code was found");
  if (!listed.hasMatch)
    return fail("no kernel matches --kernel");
  KL_TRY(const std::string text, asksForUsage(options)
                                     ? usageReport(listed.files, options)
                                     : llvm::Expected<std::string>(render(listed, options)));
  KL_CHECK(print(text));
  return exitCodeAfter(listed.unread);
}

} // namespace kernlink::cli
