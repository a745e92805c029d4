#include "inspect/rules/linking/device_link_inputs.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/wording/wording.h"

namespace kernlink::rules {
namespace {

auto inputsOf(const LinkedModule &linked) {
  return llvm::make_filter_range(llvm::make_pointee_range(linked.linkInputs),
                                 [](const model::Module &input) { return !input.images.empty(); });
}

bool fits(const model::Module &input, const model::Target &gpu) {
  return llvm::any_of(input.images,
                      [&](const model::Image &image) { return !gpus::mismatch(image, gpu); });
}

} // namespace

bool blameLinkTargets(const LinkedModule &linked, model::Finding &finding) {
  for (const model::Module &input : inputsOf(linked)) {
    if (llvm::any_of(linked.module.images, [&](const model::Image &image) {
          return fits(input, gpus::gpuOf(image.target));
        }))
      continue;
    finding.notes.push_back(
        format("the device link was made for {0}, and left out an input that was compiled for {1}",
               targetsPhrase(targetsOf(linked.module)), targetsPhrase(targetsOf(input))));
    finding.fix = kLinkTargetsFix;
    return true;
  }
  return false;
}

bool wasCompiledFor(const LinkedModule &linked, const model::Target &gpu) {
  const auto inputs = inputsOf(linked);
  return !inputs.empty() && llvm::all_of(inputs, [&](const model::Module &input) {
    return llvm::any_of(input.images, [&](const model::Image &image) {
      return !image.target.isVirtual && !gpus::mismatch(image, gpu);
    });
  });
}

} // namespace kernlink::rules
