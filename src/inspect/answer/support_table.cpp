#include "inspect/answer/support_table.h"

#include "inspect/gpus/driver_functions.h"
#include "inspect/gpus/gpu_table.h"

namespace kernlink::rules {
namespace {

using model::Answer;
using model::Obstacle;

/// One #if can leave nothing on one GPU and a message on the next, and neither body works.
bool isEmptyPlaceholder(const Launch &launch) {
  return launch.isPlaceholder() && llvm::any_of(launch.kernel->code, [](const model::Kernel *code) {
           return code && code->body > model::Body::Empty;
         });
}

void countLaunches(const Trial &trial, model::GpuSupport &support) {
  const bool isUseless = trial.isForOtherCpu() || trial.isDriverTooNew();
  for (const Launch &launch : trial.launches) {
    if (!trial.file.decides(*launch.module))
      continue;
    if (isUseless || !launch.loads())
      ++support.failing;
    else if (launch.outcome == Launch::Hollow || isEmptyPlaceholder(launch))
      ++support.hollow;
    else if (launch.outcome == Launch::Native)
      ++support.native;
    else if (launch.outcome == Launch::Compiled)
      ++support.compiled;
    else
      ++support.unknown;
  }
}

gpus::DriverNeed greatestNeed(const Trial &trial) {
  gpus::DriverNeed greatest;
  const bool needsAny = !llvm::all_of(trial.launches, std::mem_fn(&TriedLaunch::isSpare));
  const model::Image *previous = nullptr;
  for (const TriedLaunch &launch : trial.launches) {
    const bool counts =
        needsAny ? !launch.isSpare : launch.image && trial.file.decides(*launch.module);
    if (!counts || std::exchange(previous, launch.image) == launch.image)
      continue;
    const gpus::DriverNeed need = launch.driverNeed(trial.machine.gpu);
    if (std::pair(need.driver, need.isLowerBound()) >
        std::pair(greatest.driver, greatest.isLowerBound()))
      greatest = need;
  }
  const model::Needs &needs = trial.file.file.needs;
  const auto require = [&](const gpus::Driver &driver) {
    if (driver.vendor == trial.machine.gpu.vendor && driver > greatest.driver)
      greatest = {driver};
  };
  if (needs.runtime)
    require(gpus::driverOfRuntime(*needs.runtime, trial.machine.system));
  // Where nothing tells the major version, it is the first after which all releases do.
  if (trial.foreignHipModule())
    require(gpus::firstTolerantRocm(needs.runtime          ? needs.runtime->major
                                    : trial.machine.driver ? trial.machine.driver->version[0]
                                                           : UINT32_MAX));
  for (const std::string &function : needs.driverFunctions)
    if (const uint32_t release = gpus::firstCudaWith(function))
      require(gpus::driverOfCuda(release));
  return greatest;
}

/// The trial's obstacle, made more exact.
Obstacle obstacleOf(const Trial &trial, const gpus::DriverNeed &need) {
  const model::Target &gpu = trial.machine.gpu;
  const std::optional<gpus::Driver> last = gpus::lastDriver(gpu);
  if (trial.obstacle == Obstacle::OldDriver && last && need.driver > *last)
    return Obstacle::NoDriver;
  const auto needsOtherFeatures = [&](const Launch &launch) {
    return launch.outcome == Launch::NoImage &&
           llvm::any_of(launch.module->module.images, [&](const model::Image &image) {
             return gpus::needsOtherDefault(image, gpu);
           });
  };
  if (trial.obstacle == Obstacle::NoImage && gpu.vendor == model::Vendor::Amd &&
      llvm::any_of(trial.launches, needsOtherFeatures))
    return Obstacle::OtherFeatures;
  return trial.obstacle;
}

Answer answerDespite(Obstacle obstacle) {
  if (obstacle == Obstacle::None)
    return Answer::Yes;
  return obstacle == Obstacle::Unread ? Answer::NotChecked : Answer::No;
}

} // namespace

SupportTable::Row &SupportTable::rowFor(const gpus::Machine &machine) {
  const auto [row, isNew] = rows.try_emplace({machine.gpu, machine.cpu, machine.driver});
  if (isNew)
    row->second.support = {.gpu = machine.gpu,
                           .generation = gpus::generationOf(machine.gpu).str(),
                           .products = machine.product.empty() ? gpus::examplesOf(machine.gpu).str()
                                                               : machine.product,
                           .driver = machine.driver,
                           .newestDriver = gpus::lastDriver(machine.gpu)};
  return row->second;
}

model::FileAnswer &SupportTable::Row::addFile(const model::File &file, Answer answer,
                                              Obstacle obstacle) {
  trials.push_back({&file});
  model::FileAnswer &added = support.files.emplace_back(
      model::FileAnswer{file.path, file.relativePath, answer, obstacle, {}, file.package});
  for (const model::LoadProblem &problem : file.needs.problems)
    if (obstacle == Obstacle::AbsentOption && problem.kind == model::LoadProblem::Absent &&
        added.needed.empty())
      added.needed = problem.library;
  return added;
}

void SupportTable::add(const Trial &trial, Obstacle known) {
  Row &row = rowFor(trial.asked);
  model::GpuSupport &support = row.support;
  countLaunches(trial, support);
  const gpus::DriverNeed need = greatestNeed(trial);
  const auto [answer, obstacle] = std::max(std::pair(trial.answer, obstacleOf(trial, need)),
                                           std::pair(answerDespite(known), known));
  row.addFile(trial.file.file, answer, obstacle);
  const bool isBroken = answerDespite(known) == Answer::No;
  row.trials.back().tally = isBroken ? trial.tally.allFailing() : trial.tally;
  for (const TriedLaunch &launch : trial.launches)
    if (launch.isRealGap() || (answer == Answer::No && (isBroken || launch.gap != Gap::None)))
      row.trials.back().gaps.emplace_back(launch.module, launch.kernel->name);
  const model::Needs &needs = trial.file.file.needs;
  if (needs.ownRocm) // The system's release does not matter then.
    return;
  if (needs.runtime && needs.runtime->vendor == model::Vendor::Amd &&
      trial.machine.gpu.vendor == model::Vendor::Amd) {
    const model::Driver last{model::Vendor::Amd,
                             {needs.runtime->major, model::Driver::kAny, model::Driver::kAny}};
    support.newestDriver = std::min(support.newestDriver.value_or(last), last);
  }
  if (need.driver.version[0] == 0)
    return;
  support.files.back().oldestDriver = need.driver;
  if (std::tuple(std::optional(need.driver), need.isLowerBound()) >
      std::tie(support.oldestDriver, support.isLowerBound)) {
    support.oldestDriver = need.driver;
    support.isLowerBound = need.isLowerBound();
  }
}

void SupportTable::addUntried(const LinkedFile &file, Obstacle obstacle) {
  for (Row &row : llvm::make_second_range(rows))
    row.addFile(file.file, answerDespite(obstacle), obstacle);
}

std::vector<model::GpuSupport> SupportTable::finish() {
  std::vector<model::GpuSupport> table;
  for (Row &row : llvm::make_second_range(rows)) {
    settlePackages(row.trials, row.support.files);
    row.support.answer = row.trials.empty() ? Answer::NotChecked : Answer::Yes;
    for (const model::FileAnswer &file : row.support.files)
      row.support.answer = std::max(row.support.answer, file.packageAnswer);
    table.push_back(std::move(row.support));
  }
  // So that gfx90a comes before gfx1030.
  std::ranges::stable_sort(table, {},
                           [](const model::GpuSupport &row) { return row.gpu.processor.size(); });
  return table;
}

} // namespace kernlink::rules
