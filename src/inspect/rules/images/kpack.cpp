// What no-image says of a library whose images are in AMD's kpack archives.
#include "inspect/rules/images/no_image.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kernlink::rules {
namespace {

constexpr llvm::StringRef kTargetMark = model::KpackSearch::kTargetMark;

/// ROCm's own libraries have archives such as blas_lib_gfx942.kpack, all in one package for each
/// GPU. A wheel that was split has torch_gfx942.kpack, in amd-torch-device-gfx942.
std::string likelyPackage(const model::KpackSearch &search, llvm::StringRef processor) {
  llvm::StringRef group = llvm::sys::path::filename(search.paths.front());
  if (!group.consume_back(".kpack") || !group.consume_back(kTargetMark) || !group.consume_back("_"))
    return "";
  if (group.ends_with("_lib") || group.ends_with("_test"))
    return format("rocm-sdk-device-{0}", processor);
  std::string name = group.str();
  std::ranges::replace(name, '_', '-');
  return format("amd-{0}-device-{1}", name, processor);
}

/// With no `processor`, it is about every GPU.
std::string installFix(const model::KpackSearch &search, llvm::StringRef processor) {
  if (search.isOverridden)
    return "correct or unset ROCM_KPACK_PATH, which replaces the library's own paths";
  const std::string package = likelyPackage(search, processor.empty() ? "gfxNNN" : processor);
  return format("install the device package for {0}{1}, in the same version as this library",
                processor.empty() ? "your GPU" : processor,
                package.empty() ? "" : ", likely " + package);
}

std::string placesPhrase(const model::KpackSearch &search, llvm::StringRef processor) {
  std::vector<std::string> paths;
  for (const llvm::StringRef path : llvm::ArrayRef(search.paths).take_front(kExamples)) {
    const auto [before, after] = path.split(kTargetMark);
    paths.push_back(before == path
                        ? path.str()
                        : format("{0}{1}{2}", before, processor.empty() ? "*" : processor, after));
  }
  return shortened(llvm::join(paths, ", "), 300);
}

std::string archivesPhrase(const model::KpackSearch &search) {
  return search.archives.size() == 1
             ? search.archives[0].name
             : format("any of the {0}", counted(search.archives.size(), "archive"));
}

} // namespace

void blameArchive(const model::Module &module, const model::Target &gpu, model::Finding &finding) {
  const model::KpackSearch &search = *module.kpack;
  const auto own = llvm::find_if(search.archives, [&](const model::KpackSearch::Archive &archive) {
    return llvm::any_of(archive.targets, [&](const model::Target &target) {
      return !gpus::mismatch({.target = target}, gpu);
    });
  });
  finding.notes.push_back(
      own == search.archives.end()
          ? format("there is no kpack archive for {0} at {1}", gpu.name(),
                   placesPhrase(search, gpu.processor))
          : format("{0} has no entry {1} for {2}", own->name, module.location.section, gpu.name()));
  finding.fix = installFix(search, gpu.processor);
  finding.isAboutInstalling = true;
}

void absentFromArchives(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  std::vector<const model::Module *> absent;
  std::vector<model::Name> kernels;
  std::vector<model::Name> variables;
  uint64_t modules = 0;
  for (const LinkedModule &linked : file.modules) {
    const model::Module &module = linked.module;
    modules += module.kpack && !(module.kernels.empty() && module.variables.empty());
    if (!module.kpack || !module.images.empty() ||
        (linked.kernels.empty() && (file.isNarrowed || module.variables.empty())))
      continue;
    absent.push_back(&module);
    for (const LinkedKernel &kernel : linked.kernels)
      kernels.push_back(kernel.name);
    for (const model::Registration &variable : module.variables)
      variables.push_back(variable.name);
  }
  if (absent.empty())
    return;

  // A healthy library may have a few modules for GPUs whose archives are not installed.
  const bool mayBeForOthers = !file.isNarrowed && 4 * absent.size() < modules;
  model::Finding &finding = findings.emplace_back(
      file.finding(mayBeForOthers ? model::Severity::NotChecked : model::Severity::Error));
  const model::KpackSearch &search = *absent[0]->kpack;
  finding.variant = kNotInArchives;
  finding.kernels = sortedNames(kernels);
  if (kernels.empty())
    finding.variables = sortedNames(variables);
  finding.message = format("no code for any GPU in {0}: {1}",
                           kernels.empty() ? counted(finding.variables.size(), "variable")
                                           : kernelsPhrase(finding.kernels),
                           search.archives.empty() ? "its kpack archives are missing"
                                                   : "its kpack archives lack the entry");
  finding.notes.push_back(
      search.archives.empty()
          ? "there is no file at " + placesPhrase(search, "")
          : format("{0} is not in {1}", absent[0]->location.section, archivesPhrase(search)));
  if (mayBeForOthers)
    finding.notes.emplace_back("that may be code for other GPUs, whose archives are not here");
  finding.runtimeError = noImageError(model::Vendor::Amd);
  const std::vector<gpus::Machine> &machines = inputs.question.machines;
  const auto asked = llvm::find_if(machines, [](const gpus::Machine &machine) {
    return machine.gpu.vendor == model::Vendor::Amd;
  });
  std::string processor = asked == machines.end() ? "" : asked->gpu.processor;
  if (processor.empty() && search.archives.size() == 1 && search.archives[0].targets.size() == 1)
    processor = search.archives[0].targets[0].processor;
  finding.fix = installFix(search, processor);
  finding.isAboutInstalling = true;
}

} // namespace kernlink::rules
