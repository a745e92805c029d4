#include "inspect/commands/common.h"

#include "inspect/answer/needed_images.h"
#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/gpu_names.h"
#include "inspect/gpus/native.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::commands {
namespace {

llvm::Expected<std::vector<gpus::Machine>> machinesNamed(llvm::StringRef text) {
  return text.trim().equals_insensitive("native") ? gpus::nativeMachines() : gpus::parseGpus(text);
}

llvm::Expected<std::vector<gpus::Driver>> driversNamed(llvm::StringRef text,
                                                       std::optional<model::Vendor> vendor) {
  llvm::Expected<gpus::Driver> whole = gpus::parseDriver(text, vendor);
  if (whole)
    return std::vector{*whole};
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::SplitString(text, parts,
                    text.find_first_of(",;\n") == llvm::StringRef::npos &&
                            text.find_if(llvm::isAlpha) == llvm::StringRef::npos
                        ? " \t"
                        : ",;\r\n");
  if (parts.empty() || parts[0] == text)
    return whole.takeError();
  llvm::consumeError(whole.takeError());
  std::vector<gpus::Driver> drivers;
  for (const llvm::StringRef part : parts) {
    KL_TRY(drivers.emplace_back(), gpus::parseDriver(part, vendor));
  }
  return drivers;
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
    KL_TRY(const std::vector<gpus::Driver> drivers, driversNamed(text, vendor));
    for (const gpus::Driver &driver : drivers) {
      if (vendor && driver.vendor != vendor)
        return fail("--driver '{0}' means {1}, which does not drive {2}", text, driver.name(),
                    question.machines[0].gpu.name());
      if (!llvm::is_contained(question.drivers, driver))
        question.drivers.push_back(driver);
    }
  }
  std::ranges::sort(question.drivers, std::less());
  for (const gpus::Machine &machine : std::exchange(question.machines, {}))
    llvm::append_range(question.machines, question.machinesFor(machine));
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
