#include "inspect/rules/rules.h"

#include "inspect/answer/support_table.h"
#include "inspect/gpus/gpu_table.h"
#include "inspect/link/known_libraries.h"
#include "inspect/rules/advice.h"
#include "inspect/rules/rule_table.h"

namespace kernlink::rules {
namespace {

using model::Target;

/// The GPUs that the file's kernels were built for; if it has none, those of its other images.
std::set<Target> ownGpus(const LinkedFile &file) {
  std::set<Target> ofKernels;
  std::set<Target> ofOthers;
  for (const LinkedModule &linked : file.modules)
    for (const model::Image &image : linked.module.images)
      (!linked.kernels.empty() && file.decides(linked) ? ofKernels : ofOthers)
          .insert(gpus::gpuOf(image.target));
  return ofKernels.empty() ? ofOthers : ofKernels;
}

/// A file, with what holds for it on every GPU.
struct Subject {
  const LinkedFile &file;
  std::set<Target> own;
  model::Obstacle obstacle;

  bool isFor(model::Vendor vendor) const {
    return std::ranges::count(own, vendor, &Target::vendor) != 0;
  }
  /// It has no image, and no part that we could not read.
  bool onlyUses(model::Vendor vendor) const {
    return own.empty() && file.file.needs.vendor.value_or(vendor) == vendor && !file.isNarrowed &&
           (file.file.needs.vendor || !file.file.needs.files.empty() ||
            file.file.needs.compilesKernels) &&
           obstacle != model::Obstacle::Unread;
  }
};

/// Gives the findings their rule. Returns what they put in the way of the whole file.
model::Obstacle adopt(const Rule &rule, llvm::MutableArrayRef<model::Finding> findings) {
  model::Obstacle worst = model::Obstacle::None;
  for (model::Finding &finding : findings) {
    finding.rule = &rule;
    if (!finding.isWeighed && finding.severity <= model::Severity::NotChecked)
      worst = std::max(worst, finding.severity == model::Severity::Error
                                  ? finding.obstacle.value_or(rule.obstacle)
                                  : model::Obstacle::Unread);
  }
  return worst;
}

Subject checkLink(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  Subject subject{file, ownGpus(file), model::Obstacle::None};
  for (const Rule &rule : allRules()) {
    Findings found;
    if (rule.onFile)
      rule.onFile(file, inputs, found);
    subject.obstacle = std::max(subject.obstacle, adopt(rule, found));
    std::ranges::move(found, std::back_inserter(findings));
  }
  return subject;
}

/// With no GPU named, a file is held only to those that it was built for.
void tryOn(const gpus::Machine &machine, const Subject &subject, const Inputs &inputs,
           SupportTable &table, Findings &findings) {
  const Trial trial(subject.file, machine, !inputs.question.machines.empty());
  const bool isOwn = llvm::any_of(subject.own, [&](const Target &own) {
    return own.sm == machine.gpu.sm && own.processor == machine.gpu.processor;
  });
  model::Obstacle obstacle = subject.obstacle;
  for (const Rule &rule : allRules()) {
    const bool isTold = trial.isNamed || (isOwn && rule.scope != Scope::NamedGpus);
    Findings found;
    if (rule.onGpu && (isTold || rule.scope != Scope::Gaps))
      rule.onGpu(trial, inputs, found);
    for (model::Finding &finding : found) {
      finding.gpu = machine.gpu.name();
      finding.isWeighed = rule.scope == Scope::Gaps;
    }
    obstacle = std::max(obstacle, adopt(rule, found));
    if (isTold)
      std::ranges::move(found, std::back_inserter(findings));
  }
  table.add(trial, obstacle);
}

/// A folder may hold libraries of both vendors, and the question may name GPUs of both. No file
/// and no GPU is left out, so one without a partner of its own vendor meets the other's.
bool concerns(const Subject &subject, const gpus::Machine &machine, llvm::ArrayRef<Subject> all,
              const Question &question) {
  const model::Vendor vendor = machine.gpu.vendor;
  const auto isOwn = [&](const gpus::Machine &asked) { return subject.isFor(asked.gpu.vendor); };
  return subject.isFor(vendor) || llvm::none_of(question.machines, isOwn) ||
         llvm::none_of(all, [&](const Subject &other) { return other.isFor(vendor); });
}

std::vector<model::GpuSupport> tryGpus(llvm::ArrayRef<Subject> subjects,
                                       const std::set<Target> &shown, const Inputs &inputs,
                                       Findings &findings) {
  const Question &question = inputs.question;
  SupportTable table;
  for (const gpus::Machine &machine : question.machines)
    table.addRow(machine);
  std::vector<const Subject *> untried;
  for (const Subject &subject : subjects) {
    for (const gpus::Machine &machine : question.machines)
      if (subject.own.empty() ? subject.onlyUses(machine.gpu.vendor)
                              : concerns(subject, machine, subjects, question))
        tryOn(machine, subject, inputs, table, findings);
    for (const Target &gpu : shown)
      for (const gpus::Machine &machine : question.machinesFor({gpu, {}, gpus::cpuOf(gpu)}))
        if (subject.isFor(gpu.vendor) || subject.onlyUses(gpu.vendor))
          tryOn(machine, subject, inputs, table, findings);
    if (subject.own.empty() && subject.obstacle != model::Obstacle::None &&
        !subject.onlyUses(model::Vendor::Nvidia) && !subject.onlyUses(model::Vendor::Amd))
      untried.push_back(&subject);
  }
  for (const Subject *subject : untried)
    table.addUntried(subject->file, subject->obstacle);
  return table.finish();
}

} // namespace

std::vector<gpus::Machine> Question::machinesFor(gpus::Machine machine) const {
  std::vector<gpus::Machine> all;
  for (const gpus::Driver &driver : drivers)
    if (driver.vendor == machine.gpu.vendor)
      all.emplace_back(machine).driver = driver;
  return all.empty() ? std::vector{std::move(machine)} : all;
}

gpus::Machine Question::machineFor(const Target &gpu) const {
  const auto driver = std::ranges::find(drivers, gpu.vendor, &gpus::Driver::vendor);
  return {gpu, driver == drivers.end() ? std::nullopt : std::optional(*driver), gpus::cpuOf(gpu)};
}

std::set<Target> gpusToShow(llvm::ArrayRef<model::File> files) {
  std::set<Target> own;
  for (const model::File &file : files)
    for (const model::Binary &binary : file.binaries)
      for (const model::Module &module : binary.modules)
        for (const model::Image &image : module.images)
          if (image.kind != model::ImageKind::SpirV && !isToolImage(binary, module) &&
              (!module.kernels.empty() || !image.kernels.empty()))
            own.insert(gpus::gpuOf(image.target));
  std::set<Target> shown;
  for (Target gpu : own) {
    const std::vector<Target> common = gpus::commonGpus(gpu.vendor);
    shown.insert(common.begin(), common.end());
    // The table has each processor as it starts by default, and the other settings in use.
    if (gpu.xnack == model::Feature::Off)
      gpu.xnack = model::Feature::Any;
    if (gpu.sramecc == model::Feature::On)
      gpu.sramecc = model::Feature::Any;
    shown.insert(gpu);
  }
  return shown;
}

model::Report check(llvm::ArrayRef<model::File> files, const Question &question) {
  model::Report report{.gpusWereAsked = !question.machines.empty()};
  std::vector<LinkedFile> linkedFiles;
  for (const model::File &file : files)
    linkedFiles.emplace_back(file, question.filter);

  const Inputs inputs{linkedFiles, question};
  std::vector<Subject> subjects;
  for (const LinkedFile &file : linkedFiles) {
    subjects.push_back(checkLink(file, inputs, report.findings));
    report.files += !file.modules.empty();
    countModules(file, report);
    report.kernels += llvm::count_if(
        launchesOn(file, {}), [&](const Launch &launch) { return file.decides(*launch.module); });
  }
  report.gpus = tryGpus(subjects, report.gpusWereAsked ? std::set<Target>() : gpusToShow(files),
                        inputs, report.findings);
  for (const Rule &rule : allRules()) {
    Findings found;
    if (rule.betweenFiles)
      rule.betweenFiles(inputs, found);
    adopt(rule, found);
    std::ranges::move(found, std::back_inserter(report.findings));
  }

  // Machines that differ only in their CPU or driver have much in common.
  std::set<std::tuple<const model::RuleInfo *, std::string, std::string, std::string>> told;
  std::erase_if(report.findings, [&](const model::Finding &finding) {
    return !finding.gpu.empty() &&
           !told.emplace(finding.rule, finding.file, finding.gpu, finding.message).second;
  });
  adviseDeployer(report);
  std::ranges::stable_sort(report.findings, {}, &model::Finding::severity);
  report.foundGpuCode = question.filter.isNarrowing() ? report.kernels != 0 : report.files != 0;
  if (question.filter.isNarrowing())
    report.explanations = explain(files, question);
  return report;
}

std::vector<model::Finding> unreadParts(llvm::ArrayRef<model::File> files) {
  Findings findings;
  const Question question;
  for (const model::File &file : files) {
    const LinkedFile linked(file, question.filter);
    for (const Rule &rule : allRules()) {
      const size_t first = findings.size();
      if (rule.onFile == unreadable || rule.onFile == absentFromArchives)
        rule.onFile(linked, {{}, question}, findings);
      adopt(rule, llvm::MutableArrayRef(findings).drop_front(first));
    }
  }
  std::erase_if(findings, [](const model::Finding &finding) {
    return finding.severity == model::Severity::Note;
  });
  return findings;
}

} // namespace kernlink::rules
