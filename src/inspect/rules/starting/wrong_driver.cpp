// The rules about a driver or runtime that do not depend on a file's images.
#include "inspect/gpus/brands.h"
#include "inspect/gpus/driver_functions.h"
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

model::Finding &addAboutMachine(const Trial &trial, std::string message, Findings &findings) {
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.isAboutMachine = true;
  finding.message = std::move(message);
  return finding;
}

void forcedDriver(const Trial &trial, const model::OwnDriver &own, Findings &findings) {
  const std::optional<gpus::Driver> &host = trial.asked.driver;
  const bool isOlder = host && own.version.version[0] < host->version[0];
  const bool isRefused = host && own.version.version[0] > host->version[0] &&
                         gpus::brandOf(trial.asked) == gpus::Brand::GeForce;
  if (!isOlder && !isRefused)
    return;
  model::Finding &finding = addAboutMachine(
      trial,
      format("the forward-compatible driver {0} comes first, and {1}", own.version.name(),
             isOlder ? "is older than " + driverPhrase(*host) : "does not serve a GeForce"),
      findings);
  finding.notes.push_back(foundPhrase(own.found));
  finding.runtimeError =
      isOlder ? "\"system has unsupported display driver / cuda driver combination\" (803)"
              : "\"forward compatibility was attempted on non supported HW\" (804)";
  finding.fix = "take that folder off the search path";
}

} // namespace

void stubDriver(const LinkedFile &file, const Inputs &, Findings &findings) {
  const std::optional<model::OwnDriver> &own = file.file.needs.ownDriver;
  if (!own || !own->isStub)
    return;
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.message = "the toolkit's stub of libcuda would be loaded in place of the driver";
  finding.notes.push_back(foundPhrase(own->found));
  finding.runtimeError = "\"CUDA driver is a stub library\" (34)";
  finding.fix =
      "give the stubs' folder only to the linker, with -L, and take it off the search path";
}

void wrongDriver(const Trial &trial, const Inputs &, Findings &findings) {
  const model::Needs &needs = trial.file.file.needs;
  const std::optional<gpus::Driver> &driver = trial.machine.driver;
  if (needs.ownDriver && needs.ownDriver->isForced && !needs.ownDriver->isStub &&
      trial.machine.gpu.vendor == model::Vendor::Nvidia)
    forcedDriver(trial, *needs.ownDriver, findings);
  if (!driver || driver->vendor != model::Vendor::Amd || !needs.runtime ||
      needs.runtime->vendor != model::Vendor::Amd || driver->version[0] <= needs.runtime->major)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.variant = 1;
  finding.message = format("it needs libamdhip64.so.{0}, and {1} has only its own major version",
                           needs.runtime->major, driver->name());
  finding.runtimeError = "the loader does not find libamdhip64";
  finding.fix = format("use a build for ROCm {0}, or install ROCm {1} beside it",
                       driver->version[0], needs.runtime->major);
}

void driverTooOld(const Trial &trial, const Inputs &, Findings &findings) {
  const model::Needs &needs = trial.file.file.needs;
  const std::optional<gpus::Driver> &driver = trial.machine.driver;
  // Where no image loads either, format-too-new has said so.
  if (!driver || needs.vendor != driver->vendor || trial.failsFor(model::Obstacle::OldDriver))
    return;
  if (const std::optional<gpus::Driver> first =
          gpus::firstDriver(trial.machine.gpu, trial.machine.system);
      first > driver)
    return describeUnknownGpu(trial, addAboutMachine(trial, "", findings));
  gpus::Driver need =
      needs.runtime ? gpus::driverOfRuntime(*needs.runtime, trial.machine.system) : *driver;
  std::string function;
  for (const std::string &name : needs.driverFunctions) {
    if (const uint32_t release = gpus::firstCudaWith(name);
        release != 0 && gpus::driverOfCuda(release) > need) {
      need = gpus::driverOfCuda(release);
      function = name;
    }
  }
  if (need <= *driver)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.variant = function.empty() ? 1 : 2;
  finding.message = format(
      "{0} {1}; that takes {2}", driverPhrase(*driver),
      function.empty() ? format("is too old for its runtime, of version {0}", needs.runtime->major)
                       : format("lacks {0}, which it imports", function),
      driverPhrase(need));
  finding.runtimeError =
      function.empty()
          ? "\"CUDA driver version is insufficient\" (35), or for HIP a library that is not found"
          : format("\"undefined symbol: {0}\"", function);
  finding.fix = format("use {0} or later, or a build for an older toolkit", driverPhrase(need));
}

void describeUnknownGpu(const Trial &trial, model::Finding &finding) {
  const gpus::Driver first = *gpus::firstDriver(trial.machine.gpu, trial.machine.system);
  finding.isAboutMachine = true;
  finding.message =
      format("{0} predates {1}, which came no sooner than {2}", driverPhrase(*trial.machine.driver),
             trial.machine.gpu.name(), driverPhrase(first));
  finding.runtimeError = noDeviceError(first.vendor);
  finding.fix = "use a driver that the table gives for that GPU";
}

void containerRequirement(const Trial &trial, const Inputs &, Findings &findings) {
  for (const llvm::StringRef setting : trial.file.file.needs.requirements) {
    const auto [name, value] = setting.split('=');
    if (trial.asked.gpu.vendor != model::Vendor::Nvidia || gpus::meets(trial.asked, value))
      continue;
    model::Finding &finding = addAboutMachine(
        trial,
        format("{0}{1} does not meet the image's {2}", trial.asked.gpu.name(),
               trial.asked.driver ? " with " + driverPhrase(*trial.asked.driver) : "", name),
        findings);
    finding.notes.push_back("it is " + shortened(value, 120));
    finding.runtimeError =
        "the container does not start: \"requirement error: unsatisfied condition\"";
    finding.fix =
        "use a newer driver or an image for an older CUDA; NVIDIA_DISABLE_REQUIRE=1 skips the test";
  }
}

} // namespace kernlink::rules
