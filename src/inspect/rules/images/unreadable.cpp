#include "inspect/rules/each_rule.h"

#include <map>

namespace kernlink::rules {
namespace {

/// The driver never takes these while the module has an image that we could read for the GPU.
bool isSpare(const model::Image &image, const model::Module &module,
             llvm::ArrayRef<gpus::Machine> machines) {
  if (!image.isOpaque())
    return false;
  return llvm::any_of(module.images, [](const model::Image &other) { return !other.unread; }) &&
         llvm::none_of(machines, [&](const gpus::Machine &machine) {
           const std::optional<size_t> picked = gpus::pick(module.images, machine);
           return picked && &module.images[*picked] == &image;
         });
}

/// One finding for each cause, however many places it has.
class Causes {
public:
  Causes(const LinkedFile &file, Findings &findings) : file(file), findings(findings) {}

  model::Finding &add(const model::Binary &binary, const model::Unread &unread,
                      const std::string &place = "",
                      model::Severity severity = model::Severity::NotChecked) {
    const auto [entry, isNew] =
        groups.try_emplace({unread.cause, severity}, Group{findings.size()});
    if (isNew) {
      model::Finding &finding = findings.emplace_back(file.finding(severity, &binary));
      finding.message = place.empty() ? unread.text : place + ": " + unread.text;
      finding.subject = infoOf(unread.cause).key;
      finding.isWeighed = !place.empty();
      finding.variant = static_cast<uint8_t>(unread.cause);
    } else {
      findings[entry->second.index].notes = {
          format("and {0} like it", counted(++entry->second.more, "other"))};
    }
    return findings[entry->second.index];
  }

private:
  struct Group {
    size_t index;
    uint64_t more = 0;
  };

  const LinkedFile &file;
  Findings &findings;
  std::map<std::pair<model::Cause, model::Severity>, Group> groups;
};

void unreadableHost(const LinkedFile &file, Findings &findings) {
  if (!file.file.error.empty()) {
    model::Finding &finding = findings.emplace_back(file.finding(model::Severity::NotChecked));
    finding.message = file.file.error;
    finding.isBadInput = true;
  }
  Causes causes(file, findings);
  for (const model::Binary &binary : file.file.binaries) {
    for (const model::Unread &unread : binary.unchecked)
      causes.add(binary, unread);
    if (binary.unresolvedCalls != 0)
      causes.add(binary, {model::Cause::UnresolvedCalls,
                          format("could not resolve {0} to the runtime",
                                 counted(binary.unresolvedCalls, "registration call"))});
  }
}

void unreadableImages(const LinkedFile &file, llvm::ArrayRef<gpus::Machine> machines,
                      Findings &findings) {
  Causes causes(file, findings);
  const bool hasKernels = llvm::any_of(
      file.modules, [](const LinkedModule &linked) { return !linked.kernels.empty(); });
  for (const LinkedModule &linked : file.modules) {
    for (const model::Image &image : linked.module.images) {
      if (!image.unread || isSpare(image, linked.module, machines))
        continue;
      const std::string location = linked.module.location.text();
      const std::string place = format("the {0} image{1}", image.target.name(),
                                       location.empty() ? "" : " in " + location);
      // No launch leads to such IR. The library links it into kernels of its own making.
      const bool isMaterial = image.kind == model::ImageKind::LinkTimeIr && linked.isByHand() &&
                              linked.binary.isLinked && hasKernels;
      const model::Unread unread =
          isMaterial ? model::Unread(image.unread->cause,
                                     "IR that the library links at run time, which is not read")
                     : *image.unread;
      model::Finding &finding =
          causes.add(linked.binary, unread, place,
                     isMaterial ? model::Severity::Note : model::Severity::NotChecked);
      finding.isOpaqueImage = image.isOpaque();
      // Where we know the kernels, only the GPUs that pick the image are in doubt.
      finding.isWeighed &= !linked.isByHand() && !linked.kernels.empty();
    }
    if (!linked.module.areImagesKnown && !linked.binary.isLinked && linked.binary.unchecked.empty())
      causes.add(linked.binary, model::Unread(model::Cause::DeviceCodeOutsideObject));
  }
}

} // namespace

void unreadable(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  unreadableHost(file, findings);
  unreadableImages(file, inputs.question.machines, findings);
}

void unjudgedBodies(const Trial &trial, const Inputs &, Findings &findings) {
  if (!trial.restsOnUnjudgedBodies)
    return;
  model::Finding &finding = findings.emplace_back(trial.file.finding(model::Severity::NotChecked));
  finding.gpu = trial.machine.gpu.name();
  finding.subject = infoOf(model::Cause::UnjudgedBodies).key;
  finding.variant = static_cast<uint8_t>(model::Cause::UnjudgedBodies);
  finding.message = format("on {0}, {1}", finding.gpu, infoOf(model::Cause::UnjudgedBodies).text);
}

} // namespace kernlink::rules
