#include "inspect/rules/each_rule.h"

#include "inspect/gpus/gpu_table.h"

namespace kernlink::rules {
namespace {

std::string contentsPhrase(const model::Image &image, const model::Kernel *code) {
  if (image.unread)
    return "; not read";
  if (!code)
    return "; lacks the kernel";
  if (code->body == model::Body::Real)
    return "";
  if (code->body == model::Body::Unknown)
    return "; the body may be hollow";
  return code->body == model::Body::Empty ? "; the body is empty" : "; the body is hollow";
}

model::Explanation::Candidate onMachine(llvm::ArrayRef<model::Image> images, size_t index,
                                        const gpus::Machine &machine) {
  const model::Image &image = images[index];
  const std::optional<size_t> picked = gpus::pick(images, machine);
  const gpus::DriverNeed need = gpus::driverNeed(image, machine.gpu, machine.system);
  model::Explanation::Candidate candidate{image.target.name(),
                                          gpus::choose(images, machine) == index};
  if (candidate.isPicked)
    candidate.reason =
        image.target.isVirtual ? "picked, and compiled at the first launch" : "picked";
  else if (const char *reason = gpus::mismatch(image, machine.gpu))
    candidate.reason = reason;
  else if (picked == index)
    candidate.reason = format("it is {0}, which needs {1}", needPhrase(need.reason, image),
                              driverPhrase(need.driver));
  else if (const gpus::DriverNeed matching = gpus::targetNeed(image, machine.gpu);
           matching.reason != gpus::DriverNeed::Nothing &&
           (!machine.driver || matching.driver > *machine.driver))
    candidate.reason = "it fits only from " + driverPhrase(matching.driver) + " on";
  else if (image.target.isVirtual && !images[*picked].target.isVirtual)
    candidate.reason = "it fits, but machine code comes before PTX";
  else if (image.target.vendor == model::Vendor::Amd && picked < index)
    candidate.reason = format("it fits, but {0} comes first", images[*picked].target.name());
  else if (image.target == images[*picked].target)
    candidate.reason = "it fits, but another image has the same target";
  else
    candidate.reason = format("it fits, but {0} is closer", images[*picked].target.name());
  return candidate;
}

model::Explanation::Candidate onAnyGpu(llvm::ArrayRef<model::Image> images, size_t index,
                                       const Question &question, model::System system) {
  const model::Target &target = images[index].target;
  std::set<model::Target> pickers;
  std::vector<model::Target> gpus = gpus::commonGpus(target.vendor);
  gpus.push_back(gpus::gpuOf(target));
  for (const model::Target &gpu : gpus)
    if (gpus::choose(images, question.machineFor(gpu).running(system)) == index)
      pickers.insert(gpu);
  return {target.name(), !pickers.empty(),
          pickers.empty() ? "picked on no known GPU" : "picked on " + targetsPhrase(pickers)};
}

model::Explanation explainKernel(const LinkedFile &file, const LinkedModule &linked,
                                 const LinkedKernel &kernel, const gpus::Machine *machine,
                                 const Question &question) {
  const std::vector<model::Image> &images = linked.module.images;
  model::Explanation explanation{displayName(file.file, linked.binary), kernel.name.str(),
                                 machine ? machine->gpu.name() : ""};
  for (size_t index = 0; index < images.size(); ++index) {
    explanation.candidates.push_back(machine
                                         ? onMachine(images, index, machine->running(file.system()))
                                         : onAnyGpu(images, index, question, file.system()));
    model::Explanation::Candidate &candidate = explanation.candidates.back();
    candidate.reason += contentsPhrase(images[index], kernel.code[index]);
    if (kernel.code[index] && (candidate.isPicked || !machine))
      candidate.needs = model::needsText(*kernel.code[index], images[index].target);
  }
  return explanation;
}

} // namespace

std::vector<model::Explanation> explain(llvm::ArrayRef<model::File> files,
                                        const Question &question) {
  std::vector<model::Explanation> explanations;
  for (const model::File &file : files) {
    const LinkedFile linkedFile(file, question.filter);
    for (const LinkedModule &linked : linkedFile.modules) {
      for (const LinkedKernel &kernel : linked.kernels) {
        if (question.machines.empty())
          explanations.push_back(explainKernel(linkedFile, linked, kernel, nullptr, question));
        for (const gpus::Machine &machine : question.machines)
          explanations.push_back(explainKernel(linkedFile, linked, kernel, &machine, question));
      }
    }
  }
  return explanations;
}

} // namespace kernlink::rules
