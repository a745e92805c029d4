#include "inspect/link/linked_file.h"

#include "inspect/link/known_libraries.h"
#include "support/demangle.h"
#include "support/text.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace kernlink::rules {
namespace {

std::vector<LinkedKernel> linkKernels(const model::Module &module, const KernelFilter &filter) {
  std::vector<LinkedKernel> kernels;
  llvm::DenseMap<const void *, size_t> rows;
  const auto add = [&](model::Name name) {
    if (filter.matches(name) && rows.try_emplace(name.identity(), kernels.size()).second)
      kernels.emplace_back(name, decltype(LinkedKernel::code)(module.images.size()));
  };
  for (const model::Registration &registration : module.kernels)
    add(registration.name);
  for (const auto [index, image] : llvm::enumerate(module.images)) {
    for (const model::Kernel &kernel : image.kernels) {
      if (module.loading == model::Loading::ByHand)
        add(kernel.name);
      if (const auto row = rows.find(kernel.name.identity()); row != rows.end())
        kernels[row->second].code[index] = &kernel;
    }
  }
  // LLVM's new offload driver takes a variable of size zero for a kernel.
  for (const model::Image &image : module.images)
    for (const model::Variable &variable : image.variables)
      if (const auto row = rows.find(variable.name.identity());
          row != rows.end() && variable.size <= 1 && !kernels[row->second].hasCode())
        kernels[row->second].name = {};
  std::erase_if(kernels, [](const LinkedKernel &kernel) { return kernel.name.empty(); });
  gpus::NamedGpus bySource;
  bySource.read(module.source);
  for (LinkedKernel &kernel : kernels) {
    kernel.namedGpus.read(kernel.name.view());
    if (kernel.namedGpus.empty())
      kernel.namedGpus = bySource;
    kernel.isIdle = kernel.hasCode() && (isProbe(kernel.name) ||
                                         llvm::all_of(kernel.code, [](const model::Kernel *code) {
                                           return !code || code->body == model::Body::Empty;
                                         }));
  }
  return kernels;
}

using SitesByHandle = std::multimap<uint64_t, const model::LaunchSite *>;

SitesByHandle sitesOf(const model::Binary &binary) {
  SitesByHandle sites;
  for (const model::LaunchSite &site : binary.launches)
    sites.emplace(site.handle, &site);
  return sites;
}

void addSites(const SitesByHandle &sites, const model::Module &registering, LinkedModule &linked) {
  if (sites.empty())
    return;
  std::unordered_map<model::Name, std::vector<const model::LaunchSite *>> byName;
  for (const model::Registration &registration : registering.kernels)
    for (const auto &[handle, site] : llvm::make_range(sites.equal_range(registration.handle)))
      byName[registration.name].push_back(site);
  for (LinkedKernel &kernel : linked.kernels)
    if (const auto found = byName.find(kernel.name); found != byName.end())
      llvm::append_range(kernel.sites, found->second);
}

void addModulesOf(const model::Binary &binary, const KernelFilter &filter,
                  std::vector<LinkedModule> &modules) {
  const SitesByHandle sites = sitesOf(binary);
  for (const model::Module &module : binary.modules) {
    if (module.loading == model::Loading::LinkInput || isToolImage(binary, module))
      continue;
    modules.push_back({binary, module, linkKernels(module, filter)});
    addSites(sites, module, modules.back());
    for (size_t index = 0; module.isDeviceLinked && index < binary.modules.size(); ++index)
      if (binary.modules[index].loading == model::Loading::LinkInput)
        modules.back().linkInputs.push_back(&binary.modules[index]);
  }
}

LinkedModule joinedModule(const ArchivedLink &link, const KernelFilter &filter) {
  LinkedModule linked{*link.output, *link.module, linkKernels(*link.module, filter)};
  for (const model::Binary *input : link.inputs) {
    linked.linkInputs.push_back(input->modules.data());
    addSites(sitesOf(*input), input->modules[0], linked);
  }
  return linked;
}

/// The driver's try at loading one image of a module.
struct Attempt {
  std::optional<size_t> image = {};
  bool isTooNew = false;
  bool mayBeTooNew = false;
};

Launch launchOf(const LinkedModule &linked, const LinkedKernel &kernel, const Attempt &attempt) {
  if (!linked.module.areImagesKnown)
    return {&linked, &kernel, Launch::Unknown};
  if (!kernel.hasCode() && linked.isFullyRead())
    return {&linked, &kernel, Launch::Missing};
  if (!attempt.image)
    return {&linked, &kernel, Launch::NoImage};
  Launch launch{&linked, &kernel, Launch::TooNew, &linked.module.images[*attempt.image]};
  if (attempt.isTooNew)
    return launch;
  launch.outcome = Launch::Native;
  launch.code = kernel.code[*attempt.image];
  if (launch.image->unread || (launch.code && launch.code->body == model::Body::Unknown))
    launch.outcome = Launch::Unknown;
  else if (!launch.code)
    launch.outcome = Launch::NotInImage;
  else if (kernel.isHollow(*launch.code))
    launch.outcome = Launch::Hollow;
  else if (launch.image->target.isVirtual)
    launch.outcome = Launch::Compiled;
  launch.mayBeTooNew = attempt.mayBeTooNew;
  return launch;
}

auto harmOf(const Launch &launch) { return std::pair(launch.outcome, launch.isPlaceholder()); }

/// One for each image that the machine may pick, or one without an image.
llvm::SmallVector<Attempt, 2> attemptsOn(const LinkedModule &linked, const gpus::Machine &machine) {
  const std::vector<model::Image> &images = linked.module.images;
  const std::optional<gpus::Driver> driver = machine.newestDriver();
  llvm::SmallVector<Attempt, 2> attempts;
  for (const size_t index : gpus::picks(images, machine)) {
    const gpus::DriverNeed need = gpus::driverNeed(images[index], machine.gpu, linked.binary);
    attempts.push_back(
        {index, driver && need.driver > *driver, driver && need.leavesOpen(*driver)});
  }
  if (attempts.empty() || gpus::blockingNeighbour(images, machine))
    return {Attempt{}};
  return attempts;
}

} // namespace

bool LinkedKernel::hasWorkingCode() const {
  return !isIdle && llvm::any_of(code, [](const model::Kernel *body) {
    return body && body->body <= model::Body::Unknown;
  });
}

bool LinkedKernel::isHollow(const model::Kernel &body) const {
  // With no data to ignore, and no other body, printing is what it is for.
  const bool isGreeting =
      body.body == model::Body::Prints && !body.aborts && !hasWorkingCode() &&
      llvm::all_of(body.parameters, [](const model::Parameter &given) { return given.size < 8; });
  return body.body > model::Body::Empty && !isGreeting;
}

void LinkedModule::forEachRegistration(
    llvm::function_ref<void(const model::Registration &)> visit) const {
  std::unordered_set<model::Name> asked;
  const bool areAllAsked = kernels.size() == module.kernels.size();
  for (size_t index = 0; !areAllAsked && index < kernels.size(); ++index)
    asked.insert(kernels[index].name);
  for (const model::Registration &registration : module.kernels)
    if (areAllAsked || asked.contains(registration.name))
      visit(registration);
}

bool LinkedModule::isFullyRead() const {
  const auto isRead = [](const model::Image &image) { return !image.unread; };
  const bool anyIsRead = llvm::any_of(module.images, isRead);
  // IR beside an image that we did read is the same code, in another form.
  return module.areImagesKnown && llvm::all_of(module.images, [&](const model::Image &image) {
           return isRead(image) || (anyIsRead && image.isOpaque());
         });
}

bool LinkedModule::isUnused(model::Name name) const {
  return module.usedNames && llvm::none_of(*module.usedNames, [&](model::Name pattern) {
           return matchesWildcards(pattern.view(), name.view());
         });
}

bool hasSibling(const LinkedModule &linked, const LinkedKernel &kernel,
                llvm::function_ref<bool(const LinkedKernel &)> isWanted) {
  // Instances start alike, up to their arguments, which spares demangling the others.
  const std::string name = templateName(kernel.name.view());
  const llvm::StringRef identifier = llvm::StringRef(name).substr(name.find_last_of(':') + 1);
  const llvm::StringRef mangled = kernel.name.view();
  const size_t at = mangled.find(identifier.str() + "I");
  const llvm::StringRef start = mangled.take_front(at + identifier.size() + 1);
  return at != llvm::StringRef::npos &&
         llvm::any_of(linked.kernels, [&](const LinkedKernel &other) {
           return &other != &kernel && other.name.view().starts_with(start) && isWanted(other);
         });
}

LinkedFile::LinkedFile(const model::File &file, const KernelFilter &filter)
    : file(file), archivedLinks(archivedLinksOf(file)), isNarrowed(filter.isNarrowing()) {
  llvm::DenseSet<const model::Binary *> joined;
  for (const ArchivedLink &link : archivedLinks) {
    modules.push_back(joinedModule(link, filter));
    joined.insert(link.output);
    joined.insert_range(link.inputs);
  }
  for (const model::Binary &binary : file.binaries)
    if (!joined.contains(&binary))
      addModulesOf(binary, filter, modules);
  for (LinkedModule &linked : modules)
    std::erase_if(linked.kernels, [&](const LinkedKernel &kernel) {
      return !kernel.hasCode() && linked.isUnused(kernel.name);
    });
  registersKernels = llvm::any_of(modules, [](const LinkedModule &linked) {
    return !linked.isByHand() && !linked.kernels.empty();
  });
  hasBusyKernel = llvm::any_of(modules, [&](const LinkedModule &linked) {
    return decides(linked) && !llvm::all_of(linked.kernels, std::mem_fn(&LinkedKernel::isIdle));
  });
}

model::Vendor LinkedFile::vendor() const {
  for (const LinkedModule &linked : modules)
    if (!linked.module.images.empty())
      return linked.module.images[0].target.vendor;
  const model::Binary *binary = linkedBinary();
  return binary && binary->runtime ? binary->runtime->vendor : model::Vendor::Nvidia;
}

model::Finding LinkedFile::finding(model::Severity severity, const model::Binary *binary) const {
  return {.severity = severity,
          .file = binary ? displayName(file, *binary) : file.path,
          .origin = file};
}

std::vector<Launch> launchesOn(const LinkedFile &file, const gpus::Machine &machine) {
  std::vector<Launch> launches;
  llvm::DenseMap<const void *, size_t> byHand;
  for (const LinkedModule &linked : file.modules) {
    if (linked.kernels.empty())
      continue;
    const llvm::SmallVector<Attempt, 2> attempts = attemptsOn(linked, machine);
    for (const LinkedKernel &kernel : linked.kernels) {
      // Where releases differ in their pick and none was named, the worst counts.
      Launch launch = launchOf(linked, kernel, attempts[0]);
      for (const Attempt &attempt : llvm::drop_begin(attempts))
        launch = std::ranges::max(launch, launchOf(linked, kernel, attempt), {}, harmOf);
      const size_t place =
          linked.isByHand()
              ? byHand.try_emplace(kernel.name.identity(), launches.size()).first->second
              : launches.size();
      if (place == launches.size())
        launches.push_back(launch);
      else if (launch.outcome < launches[place].outcome)
        launches[place] = launch;
    }
  }
  return launches;
}

} // namespace kernlink::rules
