#include "inspect/baseline/baseline.h"
#include "inspect/commands/common.h"
#include "inspect/rules/platforms.h"
#include "support/limits.h"
#include "support/mapped_file.h"

#include <llvm/Support/FileSystem.h>

namespace kernlink::commands {
namespace {

llvm::Expected<rules::Baseline> readBaseline(const std::string &path) {
  KL_TRY(const std::unique_ptr<MappedFile> file, MappedFile::open(path));
  KL_TRY(rules::Baseline baseline, rules::Baseline::parse(file->bytes().text()));
  KL_CHECK(file->verify());
  return baseline;
}

/// What a healthy library has too needs no advice, unless the user will not have it.
void settleSeverities(model::Report &report, const CheckOptions &options) {
  for (model::Finding &finding : report.findings) {
    const bool isRaised = options.strict && finding.severity == model::Severity::Warning;
    if (isRaised)
      finding.severity = model::Severity::Error;
    finding.isExpected &= !isRaised && options.kernels.empty();
    if (finding.isExpected)
      finding.fix.clear();
  }
}

/// A slip such as `--write-baseline a.whl b.whl` must not destroy a.whl.
llvm::Error refuseToReplaceOtherFile(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return llvm::Error::success();
  KL_TRY(const std::unique_ptr<MappedFile> file, MappedFile::open(path));
  if (rules::looksLikeBaseline(file->bytes().text().take_front(kMiB)))
    return llvm::Error::success();
  return fail("it is not a baseline, so --write-baseline will not replace it");
}

} // namespace

llvm::Expected<Checked> check(const CheckOptions &options,
                              const model::ProgressListener &onProgress) {
  KL_TRY(const rules::Question question, questionOf(options, options));
  std::optional<rules::Baseline> baseline;
  if (!options.baseline.empty()) {
    KL_TRY(baseline, within(options.baseline, readBaseline(options.baseline)));
  }
  KL_CHECK(within(options.writeBaseline, refuseToReplaceOtherFile(options.writeBaseline)));

  model::NamePool names;
  scan::Options scanOptions = scanOptionsOf(options, question, onProgress);
  scanOptions.linksFiles = true;
  scanOptions.joinsGpuFiles = options.kernels.empty();
  std::vector<model::File> files = scan::scanPaths(options.paths, scanOptions, names);
  Checked checked{rules::checkEachPlatform(files, question)};
  if (!options.writeBaseline.empty()) {
    checked.newBaseline = rules::baselineOf(checked.report.findings);
    KL_TRY(baseline, rules::Baseline::parse(checked.newBaseline));
  }
  if (baseline)
    baseline->applyTo(checked.report);
  if (question.filter.isNarrowing())
    checked.report.staleLines.clear();
  settleSeverities(checked.report, options);
  return checked;
}

} // namespace kernlink::commands
