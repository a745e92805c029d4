#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

using model::Body;

struct HollowBody {
  const LinkedModule *module;
  const LinkedKernel *kernel;
  size_t image;

  const model::Kernel &code() const { return *kernel->code[image]; }
};

std::string whatItDoes(const model::Kernel &code) {
  const std::string quote =
      code.message.empty() ? "" : format(" \"{0}\"", shortened(code.message.view(), 120));
  switch (code.body) {
  case Body::Prints:
    return "only prints" + quote;
  case Body::Asserts:
    return "only fails an assertion" + quote;
  case Body::Traps:
    return "only traps";
  default:
    return "is empty";
  }
}

std::set<model::Target> realTargets(const LinkedModule &linked, const LinkedKernel &kernel) {
  std::set<model::Target> targets;
  for (const auto [code, image] : llvm::zip(kernel.code, linked.module.images))
    if (code && code->body == Body::Real)
      targets.insert(image.target);
  return targets;
}

/// `isMeant` says that the kernels are named for the GPU on which they are hollow.
void reportHollow(const LinkedFile &file, llvm::ArrayRef<HollowBody> bodies, const std::string &gpu,
                  bool isFatal, bool isMeant, Findings &findings) {
  if (bodies.empty())
    return;
  const bool isEmpty = bodies[0].code().body == Body::Empty;
  model::Finding &finding = findings.emplace_back(
      file.finding(isEmpty && !isMeant ? model::Severity::Note : model::Severity::Warning));
  if (isFatal)
    finding.severity = model::Severity::Error;
  finding.isWeighed = true;
  finding.variant = isEmpty;
  finding.isExpected = !isFatal && !isMeant;
  std::vector<model::Name> names;
  for (const HollowBody &body : bodies)
    names.push_back(body.kernel->name);
  finding.kernels = sortedNames(names);

  const std::string where = gpu.empty() ? "in every image" : "on " + gpu;
  if (finding.kernels.size() == 1)
    finding.message =
        format("{0} {1} {2}", kernelsPhrase(finding.kernels), whatItDoes(bodies[0].code()), where);
  else
    finding.message = format("{0} {1} {2}", kernelsPhrase(finding.kernels),
                             isEmpty ? "are empty" : "only print, assert or trap", where);

  const HollowBody &example = bodies[0];
  const std::set<model::Target> real = realTargets(*example.module, *example.kernel);
  if (finding.kernels.size() > 1)
    finding.notes.push_back(format("such as {0}{1}", shortName(example.kernel->name.view()),
                                   isEmpty ? "" : ", which " + whatItDoes(example.code())));
  finding.notes.push_back(format(
      "in the {0} image of {1}; {2}", example.module->module.images[example.image].target.name(),
      modulePhrase(*example.module),
      real.empty() ? "no image has a real body" : "real in " + targetsPhrase(real)));
  if (isMeant)
    finding.notes.emplace_back(
        "its name, or its source file's, says that it is meant for that target");
  if (finding.severity == model::Severity::Note)
    return;
  const model::Vendor vendor = vendorOf(example.module->module);
  if (isEmpty)
    finding.runtimeError = "none: the launch has no effect";
  else if (example.code().body == Body::Prints && !example.code().aborts)
    finding.runtimeError = "the message, and no result";
  else if (example.code().body == Body::Asserts)
    finding.runtimeError =
        forVendor(vendor, "\"device-side assert triggered\" (710)", "the message, and an abort");
  else
    finding.runtimeError = forVendor(vendor, "\"unspecified launch failure\" (719)", "an abort");
  finding.fix = "build for the target that the body's #if asks for, with its suffix, or never "
                "launch it there";
}

} // namespace

void hollowKernel(const Trial &trial, const Inputs &, Findings &findings) {
  std::map<std::pair<bool, bool>, std::vector<HollowBody>>
      groups; // Whether quiet, and whether empty.
  for (const TriedLaunch &launch : trial.launches) {
    // With no GPU named, hollowEverywhere tells of those that fail in every image.
    const bool isTold = trial.isNamed ? launch.isPlaceholder() || launch.isRealGap()
                                      : launch.isRealGap() && (launch.kernel->hasWorkingCode() ||
                                                               launch.outcome != Launch::Hollow);
    if (launch.code && isTold)
      groups[{!launch.isRealGap(), launch.outcome != Launch::Hollow}].push_back(
          {launch.module, launch.kernel,
           static_cast<size_t>(launch.image - launch.module->module.images.data())});
  }
  bool isNoUntold = trial.failsFor(model::Obstacle::Hollow);
  for (const auto &[key, bodies] : groups) {
    const bool isQuiet = key.first;
    const bool isFatal = !isQuiet || isNoUntold;
    isNoUntold &= !isQuiet;
    reportHollow(trial.file, bodies, trial.machine.gpu.name(), isFatal && trial.isNamed, !isQuiet,
                 findings);
  }
}

void hollowEverywhere(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  if (!inputs.question.machines.empty())
    return;
  std::map<bool, std::vector<HollowBody>> failing; // By whether they are meant for their image.
  bool doesAnyWork = false;
  for (const LinkedModule &linked : file.modules) {
    for (const LinkedKernel &kernel : linked.kernels) {
      std::optional<size_t> shown;
      bool isMeant = false;
      bool isHollow = linked.isFullyRead();
      for (const auto [index, code] : llvm::enumerate(kernel.code)) {
        isHollow &= !code || kernel.isHollow(*code);
        const bool isNamed = code && kernel.namedGpus.allName(linked.module.images[index].target);
        if (code && (!shown || isNamed))
          shown = index;
        isMeant |= isNamed;
      }
      if (shown && isHollow)
        failing[isMeant && !choosesKernelsUnseen(file.file)].push_back({&linked, &kernel, *shown});
      else
        doesAnyWork |= !kernel.isIdle;
    }
  }
  for (const auto &[isMeant, bodies] : failing)
    reportHollow(file, bodies, "", !doesAnyWork, isMeant, findings);
}

} // namespace kernlink::rules
