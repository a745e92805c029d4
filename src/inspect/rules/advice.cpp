#include "inspect/rules/advice.h"

#include "inspect/gpus/gpu_table.h"

#include <map>

namespace kernlink::rules {
namespace {

using model::Obstacle;

std::string replacementFor(const model::Finding &finding, Obstacle obstacle) {
  const std::string package = finding.origin.package.title();
  const std::optional<model::Target> gpu = model::Target::parse(finding.gpu);
  if (obstacle == Obstacle::OldDriver)
    return format("use the driver that it takes, or replace {0} with a build for an older {1}",
                  package, gpu && gpu->vendor == model::Vendor::Amd ? "ROCm" : "CUDA");
  if (gpu && (obstacle == Obstacle::NoImage || obstacle == Obstacle::Hollow))
    return format("replace {0} with a build that has code for {1}{2}", package, finding.gpu,
                  toolkitPhrase(*gpu, 0));
  return format("try another build of {0}, and tell its authors", package);
}

} // namespace

void adviseDeployer(model::Report &report) {
  // For each file, on each GPU and on all: whether it is why a package is a no.
  std::map<std::pair<llvm::StringRef, std::string>, bool> isFatal;
  for (const model::GpuSupport &row : report.gpus) {
    for (const model::FileAnswer &file : row.files) {
      isFatal[{file.file, row.gpu.name()}] |= file.failsAPackage;
      isFatal.try_emplace({file.file, ""}, true).first->second &= file.failsAPackage;
    }
  }
  for (model::Finding &finding : report.findings) {
    if (!finding.origin.package.isInstalled || finding.isAboutMachine)
      continue;
    const Obstacle obstacle = static_cast<const Rule *>(finding.rule)->obstacle;
    const bool isAboutInstalling =
        finding.isAboutInstalling ||
        llvm::is_contained({Obstacle::Unread, Obstacle::DoesNotLoad, Obstacle::WrongDriver},
                           obstacle);
    const bool changesAnswer = finding.severity == model::Severity::Error ||
                               (finding.isWeighed && !finding.isExpected && report.gpusWereAsked);
    const auto fatal = isFatal.find({finding.origin.path, finding.gpu});
    if (finding.severity == model::Severity::Error && fatal != isFatal.end() && !fatal->second)
      finding.severity = model::Severity::Warning;
    if (isAboutInstalling)
      continue;
    finding.isExpected = !changesAnswer;
    finding.fix = replacementFor(finding, obstacle);
  }
}

} // namespace kernlink::rules
