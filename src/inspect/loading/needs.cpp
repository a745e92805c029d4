#include "inspect/loading/needs.h"

#include "inspect/input/tree.h"
#include "inspect/link/known_libraries.h"
#include "inspect/loading/problems.h"
#include "support/byte_search.h"
#include "support/limits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kernlink::loading {
namespace {

using input::Library;
using input::LoadedFile;
using input::Process;
using Libraries = llvm::SetVector<const Library *>;
using Edges = std::map<const Library *, Libraries>;

/// Adds all that the edges lead to.
Libraries reachedFrom(Libraries libraries, Edges &edges) {
  for (size_t next = 0; next < libraries.size(); ++next)
    libraries.insert_range(edges[libraries[next]]);
  return libraries;
}

/// The numbers after `.so.` in the name of its file.
std::array<uint32_t, 3> versionInName(const Library &library) {
  std::array<uint32_t, 3> version{0, model::Driver::kAny, model::Driver::kAny};
  for (auto [text, number] :
       llvm::zip(llvm::to_vector(llvm::split(
                     llvm::sys::path::filename(library.realPath).split(".so.").second, '.')),
                 version))
    text.getAsInteger(10, number);
  return version;
}

/// The runtime opens libcuda.so.1 as its caller would, so a file need not name it.
std::optional<model::OwnDriver> ownDriverOf(SiteFiles &site, const Process &process, size_t user) {
  const bool isImage = site.site.kind == input::Site::Image;
  std::optional<LoadedFile> found = site.search.find("libcuda.so.1", process, user);
  // What this machine's variables and folders lead to says nothing of the files.
  if (found && !isImage && found->how != model::FoundBy::Rpath &&
      found->how != model::FoundBy::Runpath && !site.isOwn(*found->library))
    found.reset();
  const bool isForced = found && found->how != model::FoundBy::System;
  if (const std::string offered = "usr/local/cuda/compat/libcuda.so.1";
      !isForced && isImage && site.search.libraryAt(offered))
    found = {site.search.libraryAt(offered), offered, model::FoundBy::Nothing};
  if (!found)
    return std::nullopt;
  const input::Contents contents = site.symbolsOf(*found->library).contents;
  const ByteView bytes = contents.bytes;
  const bool isStub =
      bytes.size() < kMiB && (llvm::StringRef(found->library->realPath).contains("/stubs/") ||
                              holdsWord(bytes.text(), "stub.c"));
  const std::array<uint32_t, 3> version = versionInName(*found->library);
  if (isStub ? !isForced : version[0] < 100 || !site.isOwn(*found->library))
    return std::nullopt;
  return model::OwnDriver{
      site.describe(*found), isStub, {model::Vendor::Nvidia, version}, isForced};
}

std::vector<std::string> requirementsOf(const input::Site &site) {
  std::vector<std::string> requirements;
  const std::string isOff = llvm::StringRef(site.files->variable("NVIDIA_DISABLE_REQUIRE")).lower();
  if (site.kind == input::Site::Image && !llvm::is_contained({"1", "t", "true"}, isOff))
    for (const std::string &setting : static_cast<const input::Tree &>(*site.files).environment)
      if (setting.starts_with("NVIDIA_REQUIRE_") && !setting.starts_with("NVIDIA_REQUIRE_JETPACK"))
        requirements.push_back(setting);
  return requirements;
}

void addUseOfGpu(SiteFiles &site, const Process &process, size_t user, model::File &file) {
  const Library &library = *process[user].library;
  model::Needs &needs = file.needs;
  needs.compilesKernels = rules::compilesKernels(library.realPath);
  for (const auto [name, index] : llvm::zip(library.needed, process[user].needs)) {
    needs.vendor = needs.vendor ? needs.vendor : rules::vendorOfLibrary(name);
    needs.compilesKernels |= rules::compilesKernels(name);
    const std::optional<model::Runtime> runtime = rules::runtimeNamed(name);
    needs.runtime = runtime ? runtime : needs.runtime;
    if (runtime && runtime->vendor == model::Vendor::Amd && index &&
        site.isOwn(*process[*index].library)) {
      const std::array<uint32_t, 3> version = versionInName(*process[*index].library);
      needs.ownRocm = {model::Vendor::Amd, {runtime->major, version[1], model::Driver::kAny}};
    }
  }
  if (!needs.runtime && !file.binaries.empty())
    needs.runtime = file.binaries[0].runtime;
  if (needs.runtime)
    needs.vendor = needs.runtime->vendor;
  if (llvm::is_contained(library.needed, "libcuda.so.1"))
    for (const Symbols symbols = site.symbolsOf(library); const Import &import : symbols.imports())
      if (rules::isDriverFunction(import.name))
        needs.driverFunctions.push_back(import.name.str());
  if (needs.vendor == model::Vendor::Nvidia) {
    needs.ownDriver = ownDriverOf(site, process, user);
    needs.requirements = requirementsOf(site.site);
  }
}

} // namespace

model::FilePath filePathOf(const input::Path &path) {
  return {path.shown,   path.relative, path.onDisk,   path.linkTarget,
          path.isNamed, path.image,    path.platform, path.package};
}

void addNeeds(const input::Site &place, llvm::ArrayRef<input::Path> paths,
              std::vector<model::File> &files) {
  SiteFiles site(place, paths);
  llvm::StringMap<size_t> places;
  for (const auto [index, file] : llvm::enumerate(files))
    places[file.path] = index;

  Edges needs;
  Edges users;
  std::map<const Library *, std::pair<const Process *, size_t>> firstLoads;
  for (const Process &process : site.processes) {
    for (const auto [user, file] : llvm::enumerate(process)) {
      firstLoads.try_emplace(file.library, &process, user);
      for (const std::optional<size_t> index : file.needs) {
        if (index) {
          needs[file.library].insert(process[*index].library);
          users[process[*index].library].insert(file.library);
        }
      }
    }
  }
  Libraries reported;
  for (const Library *library : site.libraries)
    if (places.contains(site.pathOf(*library)->shown) ||
        rules::compilesKernels(library->realPath) ||
        llvm::any_of(library->needed, [](const std::string &name) {
          return rules::vendorOfLibrary(name).has_value();
        }))
      reported.insert(library);
  reported = reachedFrom(std::move(reported), users);

  ProblemFinder finder(site);
  for (const Process &process : site.processes)
    if (reported.contains(process[0].library))
      finder.examine(process);
  Libraries troubled;
  for (const auto &[library, problems] : finder.problems)
    if (!problems.empty())
      troubled.insert(library);
  const Libraries needed = reachedFrom(reported, needs);
  for (const Library *library : reachedFrom(std::move(troubled), users))
    if (needed.contains(library))
      reported.insert(library);

  for (const Library *library : site.libraries) {
    if (!reported.contains(library))
      continue;
    const input::Path &path = *site.pathOf(*library);
    const auto [at, isNew] = places.try_emplace(path.shown, files.size());
    if (isNew)
      files.push_back({filePathOf(path)});
    model::File &file = files[at->second];
    file.needs.problems = std::move(finder.problems[library]);
    for (const Library *other : needs[library])
      if (reported.contains(other) && site.pathOf(*other))
        file.needs.files.push_back(site.pathOf(*other)->shown);
    addUseOfGpu(site, *firstLoads[library].first, firstLoads[library].second, file);
  }

  for (const input::Path &path : paths) {
    const model::Package *owner =
        places.contains(path.shown) ? site.owners.of(path.inFiles) : nullptr;
    if (!owner)
      continue;
    model::Package &package = files[places[path.shown]].package;
    const bool isInstalled = package.key.empty();
    package = {isInstalled ? place.shown + owner->key : package.key, owner->name, owner->version,
               isInstalled};
  }
}

} // namespace kernlink::loading
