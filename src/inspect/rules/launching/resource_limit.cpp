// The limits are from the CUDA Programming Guide's table of compute capabilities and from AMD's
// GPU specifications. Compilers enforce most of them, so this mainly catches PTX that no
// assembler has seen yet.
#include "inspect/rules/each_rule.h"
#include "inspect/rules/launching/launch_objections.h"

namespace kernlink::rules {
namespace {

/// ptxas allows more than 48 KiB of static shared memory only on `a` targets.
uint32_t sharedLimit(const model::Image &image, const model::Target &gpu) {
  const uint32_t most = mostSharedBytes(gpu).value_or(227 * kKiB);
  if (gpu.vendor == model::Vendor::Amd)
    return most;
  const uint32_t reserved = image.kind == model::ImageKind::Cubin ? kKiB : 0;
  if (image.target.suffix != model::Suffix::Architecture)
    return kSharedWithoutOptIn + reserved;
  return most + reserved;
}

/// Large parameters came with CUDA 12.1, for Volta and later.
uint32_t parameterLimit(const gpus::Machine &machine) {
  const bool isLarge =
      machine.gpu.sm >= 70 &&
      (!machine.driver || *machine.driver >= gpus::driverOfCuda(121, machine.system));
  return isLarge ? 32764 : 4096;
}

/// What the kernel needs too much of, or nothing.
std::string excess(const Launch &launch, const gpus::Machine &machine) {
  struct Need {
    const char *what;
    uint32_t amount;
    uint32_t limit;
  };
  const model::Kernel &code = *launch.code;
  const bool isNvidia = machine.gpu.vendor == model::Vendor::Nvidia;
  for (const Need &need :
       {Need{"bytes of static shared memory", code.sharedBytes,
             sharedLimit(*launch.image, machine.gpu)},
        Need{"threads in a block", code.requiredThreads, 1024},
        Need{"blocks in a cluster", code.clusterBlocks, 16},
        Need{"bytes of stack for each thread", code.stackBytes, isNvidia ? 512 * kKiB : UINT32_MAX},
        Need{"bytes of parameters", code.parameterBytes(),
             isNvidia ? parameterLimit(machine) : UINT32_MAX}})
    if (need.amount > need.limit)
      return format("{0} {1}, where the limit is {2}", grouped(need.amount), need.what,
                    grouped(need.limit));
  return "";
}

} // namespace

void resourceLimit(const Trial &trial, const Inputs &, Findings &findings) {
  launchLimits(trial, findings);
  std::vector<model::Name> kernels;
  std::vector<std::string> notes;
  for (const Launch &launch : trial.launches) {
    const std::string need = launch.code ? excess(launch, trial.machine) : "";
    if (need.empty())
      continue;
    kernels.push_back(launch.kernel->name);
    if (kernels.size() <= kExamples)
      notes.push_back(format("{0}, in the {1} image, needs {2}",
                             shortName(launch.kernel->name.view()), launch.image->target.name(),
                             need));
  }
  if (kernels.empty())
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::Error));
  finding.kernels = sortedNames(kernels);
  finding.gpu = trial.machine.gpu.name();
  finding.message =
      format("{0} has too little for {1}", finding.gpu, kernelsPhrase(finding.kernels));
  finding.notes = std::move(notes);
  finding.runtimeError = "\"a PTX JIT compilation failed\" (218), \"invalid argument\" (1) or "
                         "\"too many resources requested for launch\" (701)";
  finding.fix = "make the kernel need less; large shared memory must be dynamic";
}

} // namespace kernlink::rules
