#include "inspect/rules/images/missing_gpu_files.h"

#include "inspect/rules/each_rule.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {
namespace {

using model::GpuFile;

bool hasCodeFor(const model::GpuFiles &set, const model::Target &gpu) {
  return llvm::any_of(set.files, [&](const GpuFile &file) {
    return file.role >= GpuFile::Code && file.gpu && isLoadedOn(file, gpu);
  });
}

const GpuFile *firstFor(const model::Target &gpu, GpuFile::Role role, const model::GpuFiles &set) {
  const auto found = llvm::find_if(
      set.files, [&](const GpuFile &file) { return file.role == role && isLoadedOn(file, gpu); });
  return found == set.files.end() ? nullptr : &*found;
}

std::string folderPhrase(const model::GpuFiles &set) {
  return set.folder == "." ? "this folder" : shortened(set.folder, 300);
}

model::Finding &addLack(const LinkedFile &file, Findings &findings, std::string fix) {
  const model::GpuFiles &set = *file.file.gpuFiles;
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.subject = "gpu-files";
  finding.isAboutInstalling = true;
  finding.runtimeError =
      "\"Cannot read …/TensileLibrary.dat\" or the like, at the first matrix product";
  finding.fix = set.isOverridden
                    ? format("correct or unset {0}, which names that folder", set.variable)
                    : std::move(fix);
  return finding;
}

std::string servedGpus(const model::GpuFiles &set) {
  std::set<model::Target> gpus;
  for (const GpuFile &file : set.files)
    if (file.gpu && file.role == GpuFile::Code)
      gpus.insert(*file.gpu);
  return llvm::join(llvm::map_range(gpus, std::mem_fn(&model::Target::name)), ", ");
}

} // namespace

bool isLoadedOn(const GpuFile &file, const model::Target &gpu) {
  return !file.gpu || !gpus::mismatch({.target = *file.gpu}, gpu);
}

bool serves(const model::GpuFiles &set, const model::Target &gpu) {
  return hasCodeFor(set, gpu) && firstFor(gpu, GpuFile::Index, set);
}

void missingAllGpuFiles(const LinkedFile &file, const Inputs &, Findings &findings) {
  const model::GpuFiles *set = file.file.gpuFiles.get();
  if (!set || !set->files.empty())
    return;
  addLack(file, findings,
          format("install or copy that folder with the library, or set {0} to where it is",
                 set->variable))
      .message = format("its files for each GPU are missing from {0}", folderPhrase(*set));
}

void missingGpuFiles(const Trial &trial, const Inputs &, Findings &findings) {
  const model::GpuFiles *set = trial.file.file.gpuFiles.get();
  const model::Target &gpu = trial.machine.gpu;
  // A library whose own kernels fail has been told so.
  if (!set || set->files.empty() || trial.answer == model::Answer::No)
    return;
  if (!serves(*set, gpu)) {
    model::Finding &finding =
        addLack(trial.file, findings,
                format("install a build of the library that has the files for {0}", gpu.processor));
    const bool hasCode = hasCodeFor(*set, gpu);
    finding.message = format("{0} has no {1} for {2}", folderPhrase(*set),
                             hasCode ? "TensileLibrary index" : "code", gpu.name());
    if (const std::string served = servedGpus(*set); !hasCode && !served.empty())
      finding.notes.push_back("it has code for " + served);
    return;
  }
  if (const GpuFile *absent = firstFor(gpu, GpuFile::Absent, *set)) {
    addLack(trial.file, findings, "install the library again").message =
        format("{0} lacks {1}, which its index has for {2}", folderPhrase(*set),
               shortened(absent->name, 300), gpu.name());
    return;
  }
  const GpuFile *broken = firstFor(gpu, GpuFile::BrokenCode, *set);
  if (!broken)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::NotChecked));
  finding.subject = "broken-gpu-file";
  finding.variant = 1;
  finding.isAboutInstalling = true;
  finding.message = format("{0} in {1} is no code object for {2}", shortened(broken->name, 300),
                           folderPhrase(*set), gpu.name());
  finding.fix = "install the library again";
}

} // namespace kernlink::rules
