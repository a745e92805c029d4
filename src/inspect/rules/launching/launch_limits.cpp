// Holds each launch whose values are constants against its kernel and the GPU. No file says which
// launches are reached, so a misfit is certain only if the kernel has no launch that may fit, or
// if a function always makes a launch that fits no GPU.
#include "inspect/gpus/gpu_table.h"
#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"
#include "inspect/rules/launching/launch_objections.h"

namespace kernlink::rules {
namespace {

struct Misfit {
  const model::LaunchSite *site;
  Objection objection;
  bool isCertain;
};

bool noSiteFits(Objector *objects, const Launch &launch, const model::Kernel &code,
                const model::Image &image) {
  return llvm::all_of(launch.kernel->sites, [&](const model::LaunchSite *site) {
    return objects(*site, code, image.target).has_value();
  });
}

/// Whether it fits an image that has other launch bounds than the picked one.
bool fitsOtherBounds(Objector *objects, const model::LaunchSite &site, const Launch &launch) {
  for (const auto [code, image] : llvm::zip(launch.kernel->code, launch.module->module.images))
    if (code && code->bounds != launch.code->bounds && !objects(site, *code, image.target))
      return true;
  return false;
}

/// A library may avoid a kernel on some GPUs, and any code may choose among its launches.
bool isSureToFail(Objector *objects, const Launch &launch) {
  if (launch.module->binary.linkage.isProgram)
    return noSiteFits(objects, launch, *launch.code, *launch.image);
  for (const auto [code, image] : llvm::zip(launch.kernel->code, launch.module->module.images))
    if (code && (&image == launch.image || !image.target.isVirtual) &&
        !noSiteFits(objects, launch, *code, image))
      return false;
  return true;
}

bool failsItsFunction(Objector *objects, const model::LaunchSite &site, const Launch &launch) {
  return site.isUnconditional &&
         llvm::all_of(llvm::zip(launch.kernel->code, launch.module->module.images),
                      [&](const auto &pair) {
                        const auto &[code, image] = pair;
                        return !code || objects(site, *code, image.target);
                      });
}

/// A site that does not fit the picked image. Where another site may fit, one that fits
/// another image's launch bounds is taken to be meant for that GPU.
template <Objector *objects>
std::optional<Misfit> misfitOfKernel(const Trial & /*trial*/, const Launch &launch) {
  const bool hasNoChoice = noSiteFits(objects, launch, *launch.code, *launch.image);
  std::optional<Misfit> doubtful;
  for (const model::LaunchSite *site : launch.kernel->sites)
    if (std::optional<Objection> objection = objects(*site, *launch.code, launch.image->target);
        objection &&
        (hasNoChoice || (!hasZeroExtent(*site) && !fitsOtherBounds(objects, *site, launch)))) {
      objection->reason.insert(0, format("in the {0} image ", launch.image->target.name()));
      if (failsItsFunction(objects, *site, launch) || (!doubtful && isSureToFail(objects, launch)))
        return Misfit{site, std::move(*objection), true};
      if (!doubtful)
        doubtful = Misfit{site, std::move(*objection), false};
    }
  return doubtful;
}

/// Another file may opt in for a kernel whose handle it can name.
std::optional<Misfit> misfitOfOptIn(const Trial &trial, const Launch &launch) {
  std::optional<Misfit> misfit = misfitOfKernel<toMissingOptIn>(trial, launch);
  if (misfit)
    for (const model::Binary &binary : trial.file.file.binaries)
      for (const model::Module &module : binary.modules)
        for (const model::Registration &kernel : module.kernels)
          misfit->isCertain &= kernel.name != launch.kernel->name || kernel.exported.symbol.empty();
  return misfit;
}

/// Libraries have kernels for GPUs with more than others have. The signs of that are a name for the
/// GPU, code that asks what the GPU has, and a smaller instance of the same template.
std::optional<Misfit> misfitOfGpu(const Trial &trial, const Launch &launch) {
  const size_t picked = launch.image - launch.module->module.images.data();
  const auto mayFit = [&](const LinkedKernel &kernel, size_t image, const model::Target &gpu) {
    return kernel.code[image] && llvm::any_of(kernel.sites, [&](const model::LaunchSite *site) {
             return !toGpu(*site, *kernel.code[image], launch.module->module.images[image].target,
                           gpu);
           });
  };
  const model::Target &gpu = trial.machine.gpu;
  if (mayFit(*launch.kernel, picked, gpu) || choosesKernelsUnseen(trial.file.file) ||
      (!launch.kernel->namedGpus.empty() && !launch.kernel->namedGpus.allName(gpu)))
    return std::nullopt;
  const bool fitsSomeGpu =
      llvm::any_of(gpus::commonGpus(gpu.vendor), [&](const model::Target &other) {
        return mayFit(*launch.kernel, picked, other);
      });
  const bool asks = launch.module->binary.asksAboutGpu;
  const bool hasAlternative =
      hasSibling(*launch.module, *launch.kernel,
                 [&](const LinkedKernel &other) { return mayFit(other, picked, gpu); });
  if (asks && hasAlternative)
    return std::nullopt;
  const model::LaunchSite *site = launch.kernel->sites.front();
  Misfit misfit{site, *toGpu(*site, *launch.code, launch.image->target, gpu),
                !hasAlternative && (!asks || !fitsSomeGpu)};
  misfit.objection.reason.insert(0, format("on {0} ", gpu.name()));
  return misfit;
}

struct Aspect {
  std::optional<Misfit> (*misfitOf)(const Trial &, const Launch &);
  /// With the kernels and the GPU.
  const char *message;
  const char *runtimeError;
  const char *fix;
};

constexpr auto kAspects = std::to_array<Aspect>({
    {misfitOfKernel<toBlock>, "a launch has a block that does not fit {0} on {1}",
     "\"too many resources requested for launch\" (701), \"invalid configuration argument\" (9) or "
     "\"invalid argument\" (1)",
     "launch with a block that fits, or give the kernel __launch_bounds__ for this one, so that it "
     "is compiled to fit"},
    {misfitOfKernel<toGrid>, "a launch of {0} has a grid that {1} does not allow",
     "\"invalid configuration argument\" (9) or \"invalid argument\" (1)",
     "put the large extent in x, or let each block do more"},
    {misfitOfKernel<toCluster>, "a launch has clusters that do not fit {0} on {1}",
     "\"a kernel launch error has occurred due to cluster misconfiguration\" (912)",
     "make each extent of the grid a multiple of the cluster's, and keep to 8 blocks in a cluster"},
    {misfitOfOptIn, "a launch of {0} needs an opt-in on {1}",
     "\"invalid argument\" (1), or for a cluster error 912",
     "first call cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize, or for a "
     "cluster with cudaFuncAttributeNonPortableClusterSizeAllowed"},
    {misfitOfGpu, "{1} has too little for the launch of {0}", "\"invalid argument\" (1)",
     "ask the GPU what it has, and launch with no more"},
});

} // namespace

void launchLimits(const Trial &trial, Findings &findings) {
  for (const auto [index, aspect] : llvm::enumerate(kAspects)) {
    // By whether they are certain.
    std::map<bool, std::pair<std::vector<model::Name>, std::vector<std::string>>> groups;
    for (const Launch &launch : trial.launches) {
      if (!launch.code || launch.kernel->sites.empty() || launch.isPlaceholder())
        continue;
      const std::optional<Misfit> misfit = aspect.misfitOf(trial, launch);
      if (!misfit || isTunedByItsLibrary(launch.kernel->name))
        continue;
      auto &[kernels, notes] = groups[misfit->isCertain];
      kernels.push_back(launch.kernel->name);
      if (kernels.size() > kExamples)
        continue;
      notes.push_back(format("{0} gets {1}, but {2}", shortName(launch.kernel->name.view()),
                             misfit->objection.given, misfit->objection.reason));
      notes.push_back("launched at " + placePhrase(misfit->site->place));
    }
    for (auto &[isCertain, group] : llvm::reverse(groups)) {
      model::Finding &finding = findings.emplace_back(
          trial.file.finding(isCertain ? model::Severity::Error : model::Severity::Warning));
      finding.variant = 1 + index;
      finding.kernels = sortedNames(group.first);
      finding.notes = std::move(group.second);
      finding.message =
          format(aspect.message, kernelsPhrase(finding.kernels), trial.machine.gpu.name());
      finding.runtimeError = forVendor(trial.machine.gpu.vendor, aspect.runtimeError,
                                       "hipErrorLaunchFailure (719), hipErrorInvalidValue (1) or "
                                       "hipErrorInvalidConfiguration (9)");
      finding.fix = aspect.fix;
    }
  }
}

} // namespace kernlink::rules
