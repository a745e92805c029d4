#include "inspect/rules/images/no_image.h"

#include "inspect/gpus/gpu_table.h"

namespace kernlink::rules {
namespace {

using gpus::DriverNeed;

/// The error at run time, and what would do instead of a newer driver.
std::pair<std::string, std::string> errorAndRemedy(const DriverNeed &need, bool isPtx,
                                                   const model::Target &gpu) {
  const bool isNvidia = gpu.vendor == model::Vendor::Nvidia;
  if (need.reason == DriverNeed::NewGpu && !isPtx)
    return {noDeviceError(gpu.vendor), "check that GPU with a --driver that supports it"};
  if (isPtx)
    return {"\"the provided PTX was compiled with an unsupported toolchain\" (222)",
            "build with a toolkit no newer than the driver; within one major CUDA release it is "
            "enough to " +
                buildFlag(gpu)};
  if (need.reason == DriverNeed::Runtime)
    return {isNvidia ? "\"CUDA driver version is insufficient\" (35)"
                     : "loading fails, as that libamdhip64 is not found",
            "link with an older runtime"};
  if (need.reason >= DriverNeed::GenericTarget)
    return {noImageError(gpu.vendor), buildFlag(gpu)};
  if (isNvidia)
    return {
        "\"device kernel image is invalid\" (200) or \"CUDA driver version is insufficient\" (35)",
        need.reason == DriverNeed::Zstd ? "build with --compress-mode=speed"
                                        : "build with an older toolkit"};
  return {noImageError(gpu.vendor), need.reason == DriverNeed::CompressedBundle
                                        ? "build without --offload-compress"
                                        : "build with a lower -mcode-object-version"};
}

model::Finding describeTooNew(const Failures &failures, const Trial &trial, bool isPtx) {
  const model::Target &gpu = trial.machine.gpu;
  const Launch &neediest = **std::ranges::max_element(
      failures, {}, [&](const Launch *launch) { return launch->driverNeed(gpu).driver; });
  const DriverNeed need = neediest.driverNeed(gpu);
  const std::optional<gpus::Driver> last = gpus::lastDriver(gpu);
  const bool isOutOfReach = last && need.driver > *last;

  const bool matters =
      trial.failsFor(model::Obstacle::OldDriver) ||
      llvm::any_of(failures, [](const TriedLaunch *launch) { return launch->isRealGap(); });
  model::Finding finding =
      findingAbout(failures, trial, matters ? model::Severity::Error : model::Severity::Warning);
  finding.isExpected = !matters;
  if (trial.machine.driver && gpus::firstDriver(gpu, trial.machine.system) > trial.machine.driver) {
    describeUnknownGpu(trial, finding);
    finding.isExpected = false;
    return finding;
  }
  finding.variant = need.reason;
  const char *verb = isPtx ? "compile" : "load";
  finding.message =
      isOutOfReach
          ? format("no driver can {0} {1} on {2}; the last for that GPU is {3}", verb,
                   failuresPhrase(failures, trial), gpu.name(), last->name())
          : format("{0} cannot {1} {2} on {3}; that takes {4}", driverPhrase(*trial.machine.driver),
                   verb, failuresPhrase(failures, trial), gpu.name(), driverPhrase(need.driver));
  finding.notes.push_back(need.reason == DriverNeed::Runtime
                              ? format("the file is built on the runtime of {0} {1}",
                                       gpu.vendor == model::Vendor::Nvidia ? "CUDA" : "ROCm",
                                       neediest.module->binary.runtime->major)
                              : format("the image that fits, {0}, is {1}",
                                       neediest.image->target.name(),
                                       needPhrase(need.reason, *neediest.image)));
  if (need.isLowerBound())
    finding.notes.push_back(need.driver.name() + " is a lower bound; it may take a later release");
  std::tie(finding.runtimeError, finding.fix) = errorAndRemedy(need, isPtx, gpu);
  if (!isOutOfReach)
    finding.fix.insert(0, format("use {0}{1}, or ", driverPhrase(need.driver),
                                 need.driver.alias.empty() ? " or later" : ""));
  return finding;
}

void tooNew(const Trial &trial, bool isPtx, Findings &findings) {
  const std::optional<gpus::Driver> driver = trial.machine.newestDriver();
  Failures failures;
  for (const TriedLaunch &launch : trial.launches)
    if (launch.outcome == Launch::TooNew &&
        (launch.driverNeed(trial.machine.gpu).forPtx > *driver) == isPtx)
      failures.push_back(&launch);
  if (!failures.empty() && (trial.isNamed || trial.machine.driver))
    findings.push_back(describeTooNew(failures, trial, isPtx));
}

void mayBeTooNew(const Trial &trial, Findings &findings) {
  Failures doubts;
  for (const TriedLaunch &launch : trial.launches)
    if (launch.mayBeTooNew && !launch.isSpare)
      doubts.push_back(&launch);
  if (doubts.empty() || !trial.machine.driver)
    return;
  const DriverNeed need = doubts[0]->driverNeed(trial.machine.gpu);
  model::Finding &finding =
      findings.emplace_back(findingAbout(doubts, trial, model::Severity::NotChecked));
  finding.message =
      format("it is not known whether {0} can load {1} on {2}", driverPhrase(*trial.machine.driver),
             failuresPhrase(doubts, trial), trial.machine.gpu.name());
  if (trial.machine.gpu.vendor == model::Vendor::Nvidia) {
    finding.notes = {"the driver's number is past those that kernlink knows"};
    finding.fix = "give --driver the CUDA version that nvidia-smi shows";
  } else {
    finding.notes = {
        format("releases before {0} cannot, and {1} is known to", need.driver.name(),
               need.provenBy < gpus::rocmRelease(gpus::kNoRocm) ? need.provenBy.name() : "none")};
    finding.fix = "try it on that release, and accept this in a baseline if it loads";
  }
}

} // namespace

void ptxTooNew(const Trial &trial, const Inputs &, Findings &findings) {
  tooNew(trial, true, findings);
}

void formatTooNew(const Trial &trial, const Inputs &, Findings &findings) {
  tooNew(trial, false, findings);
  mayBeTooNew(trial, findings);
}

} // namespace kernlink::rules
