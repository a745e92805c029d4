// Holds each launch whose block is a constant against what the kernel was compiled for.
#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

std::string shapePhrase(const model::Shape &shape) {
  return shape[1] == 1 && shape[2] == 1 ? grouped(shape[0])
                                        : format("{0}x{1}x{2}", shape[0], shape[1], shape[2]);
}

/// Why the kernel cannot have that block, or nothing.
std::string objection(const model::Shape &block, const model::Kernel &code,
                      const model::Target &target) {
  const uint32_t threads = model::volumeOf(block);
  if (threads == 0)
    return "";
  // A kernel with __block_size__ is launched with a block of 1, and gets its own.
  if (model::volumeOf(code.bounds.block) != 0)
    return block == code.bounds.block || (threads == 1 && target.vendor == model::Vendor::Nvidia)
               ? ""
               : "it requires exactly " + shapePhrase(code.bounds.block);
  const uint32_t largest = model::largestBlock(code, target);
  if (threads <= largest)
    return "";
  if (largest == 1024)
    return "no block may have more than 1,024";
  return largest == code.bounds.maxThreads
             ? format("its launch bounds allow {0}", grouped(largest))
             : format("its {0} for each thread allow {1}", counted(code.registers, "register"),
                      grouped(largest));
}

bool noSiteFits(const Launch &launch, const model::Kernel &code, const model::Image &image) {
  return llvm::all_of(launch.kernel->sites, [&](const model::LaunchSite *site) {
    return !objection(site->block, code, image.target).empty();
  });
}

/// Whether the block is within the launch bounds of an image that has other ones than the picked.
bool fitsOtherBounds(const model::Shape &block, const Launch &launch) {
  const model::LaunchBounds &bounds = launch.code->bounds;
  for (const auto [code, image] : llvm::zip(launch.kernel->code, launch.module->module.images))
    if (code &&
        (code->bounds.maxThreads != bounds.maxThreads || code->bounds.block != bounds.block) &&
        objection(block, *code, image.target).empty())
      return true;
  return false;
}

/// The first site whose block does not fit the picked image, or null. Where another site may fit,
/// one that fits another image's launch bounds is taken to be meant for that GPU.
const model::LaunchSite *firstMisfit(const Launch &launch) {
  if (!launch.code || launch.isPlaceholder())
    return nullptr;
  const bool hasNoChoice = noSiteFits(launch, *launch.code, *launch.image);
  for (const model::LaunchSite *site : launch.kernel->sites)
    if (!objection(site->block, *launch.code, launch.image->target).empty() &&
        (hasNoChoice || !fitsOtherBounds(site->block, launch)))
      return site;
  return nullptr;
}

/// A library may avoid a kernel on some GPUs, and any code may choose among its launches.
bool isSureToFail(const Launch &launch) {
  if (launch.module->binary.linkage.isProgram)
    return noSiteFits(launch, *launch.code, *launch.image);
  for (const auto [code, image] : llvm::zip(launch.kernel->code, launch.module->module.images))
    if (code && (&image == launch.image || !image.target.isVirtual) &&
        !noSiteFits(launch, *code, image))
      return false;
  return true;
}

} // namespace

void blockTooLarge(const Trial &trial, Findings &findings) {
  for (const bool isCertain : {true, false}) {
    model::Finding finding =
        trial.file.finding(isCertain ? model::Severity::Error : model::Severity::Warning);
    std::vector<model::Name> kernels;
    for (const Launch &launch : trial.launches) {
      const model::LaunchSite *site = firstMisfit(launch);
      if (!site || isSureToFail(launch) != isCertain || isTunedByItsLibrary(launch.kernel->name))
        continue;
      kernels.push_back(launch.kernel->name);
      if (kernels.size() > kExamples)
        continue;
      finding.notes.push_back(format("{0} gets {1} threads, but in the {2} image {3}",
                                     shortName(launch.kernel->name.view()),
                                     shapePhrase(site->block), launch.image->target.name(),
                                     objection(site->block, *launch.code, launch.image->target)));
      finding.notes.push_back("launched at " + placePhrase(site->place));
    }
    if (kernels.empty())
      continue;
    finding.variant = 1;
    finding.kernels = sortedNames(kernels);
    finding.gpu = trial.machine.gpu.name();
    finding.message = format("a launch has a block that does not fit {0} on {1}",
                             kernelsPhrase(finding.kernels), finding.gpu);
    finding.runtimeError = forVendor(trial.machine.gpu.vendor,
                                     "\"too many resources requested for launch\" (701), \"invalid "
                                     "configuration argument\" (9) or \"invalid argument\" (1)",
                                     "hipErrorLaunchFailure (719), hipErrorInvalidValue (1) or "
                                     "hipErrorInvalidConfiguration (9)");
    finding.fix = "launch with a block that fits, or give the kernel __launch_bounds__ for this "
                  "one, so that it is compiled to fit";
    findings.push_back(std::move(finding));
  }
}

} // namespace kernlink::rules
