#include "inspect/commands/common.h"

#include "inspect/answer/needed_images.h"
#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/gpu_names.h"
#include "inspect/gpus/native.h"

namespace kernlink::commands {
namespace {

llvm::Expected<std::vector<gpus::Machine>> machinesNamed(llvm::StringRef text) {
  return text.trim().equals_insensitive("native") ? gpus::nativeMachines() : gpus::parseGpus(text);
}

/// Products with one GPU and one kind of CPU are one machine to us.
void addMachine(std::vector<gpus::Machine> &machines, const gpus::Machine &machine) {
  const auto same = llvm::find_if(machines, [&](const gpus::Machine &other) {
    return other.gpu == machine.gpu && other.cpu == machine.cpu;
  });
  if (same == machines.end())
    machines.push_back(machine);
  else if (!machine.product.empty() &&
           !llvm::is_contained(llvm::split(same->product, ", "), machine.product))
    same->product += (same->product.empty() ? "" : ", ") + machine.product;
}

std::optional<model::Vendor> onlyVendor(llvm::ArrayRef<gpus::Machine> machines) {
  const auto differs = [&](const gpus::Machine &machine) {
    return machine.gpu.vendor != machines[0].gpu.vendor;
  };
  return machines.empty() || llvm::any_of(machines, differs)
             ? std::nullopt
             : std::optional(machines[0].gpu.vendor);
}

} // namespace

llvm::Expected<rules::Question> questionOf(const CommonOptions &common,
                                           const MachineOptions &options) {
  rules::Question question{.filter = rules::KernelFilter(common.kernels)};
  for (const std::string &text : options.gpus) {
    KL_TRY(const std::vector<gpus::Machine> machines, machinesNamed(text));
    for (const gpus::Machine &machine : machines)
      addMachine(question.machines, machine);
  }
  const std::optional<model::Vendor> vendor = onlyVendor(question.machines);
  for (const std::string &text : options.drivers) {
    KL_TRY(const gpus::Driver driver, gpus::parseDriver(text, vendor));
    if (vendor && driver.vendor != vendor)
      return fail("--driver '{0}' means {1}, which does not drive {2}", text, driver.name(),
                  question.machines[0].gpu.name());
    if (std::ranges::count(question.drivers, driver.vendor, &gpus::Driver::vendor) != 0)
      return fail("--driver is given twice for one vendor; give the oldest that you support");
    question.drivers.push_back(driver);
  }
  for (gpus::Machine &machine : question.machines)
    if (const std::optional<gpus::Driver> driver = question.machineFor(machine.gpu).driver)
      machine.driver = driver;
  return question;
}

scan::Options scanOptionsOf(const CommonOptions &options, const rules::Question &question,
                            const model::ProgressListener &onProgress) {
  scan::Options scanOptions{.walk = {options.withNeeded, options.excluded},
                            .threads = options.threads,
                            .onProgress = onProgress};
  if (!question.machines.empty() && !options.readAll && options.kernels.empty())
    scanOptions.focus = {
        std::bind_front(&rules::Question::picks, &question),
        [&question](llvm::ArrayRef<model::Image> images, const model::Module &registered) {
          return rules::restsOnAllImages(images, registered, question.machines);
        }};
  return scanOptions;
}

} // namespace kernlink::commands
