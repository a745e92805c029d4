#include "inspect/loading/problems.h"

#include "inspect/link/known_libraries.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kernlink::loading {
namespace {

using input::Library;
using input::LoadedFile;
using input::Process;
using model::LoadProblem;

/// The machine brings it, and not the environment.
bool comesWithMachine(const SiteFiles &site, llvm::StringRef name) {
  return input::isDriverLibrary(name) ||
         (site.site.kind != input::Site::Image &&
          rules::runtimeNamed(name).value_or(model::Runtime()).vendor == model::Vendor::Amd);
}

/// Python's and the driver's.
bool isSuppliedAtRunTime(llvm::StringRef symbol) {
  return symbol.starts_with("Py") || symbol.starts_with("_Py") || rules::isDriverFunction(symbol);
}

/// How much of its start two symbols must share to be of one library: a C++ name's outermost
/// namespace, or a C name's first word.
size_t prefixLength(llvm::StringRef symbol) {
  llvm::StringRef rest = symbol;
  size_t length = 0;
  if (rest.consume_front("_Z")) {
    rest = rest.drop_until(llvm::isDigit);
    if (!rest.consumeInteger(10, length))
      return symbol.size() - rest.size() + length;
  }
  return std::max<size_t>(symbol.size() - symbol.ltrim('_').drop_while(llvm::isLower).size() + 1,
                          5);
}

} // namespace

ProblemFinder::ProblemFinder(SiteFiles &site) : site(site) {
  for (const Process &process : site.processes)
    for (const LoadedFile &file : llvm::drop_begin(process))
      if (file.how != model::FoundBy::Nothing)
        searchedFor.insert(file.library);
}

LoadProblem &ProblemFinder::add(const LoadedFile &user, LoadProblem problem) {
  std::vector<LoadProblem> &known = problems[user.library];
  const auto same = llvm::find_if(known, [&](const LoadProblem &other) {
    return other.kind == problem.kind && other.library == problem.library;
  });
  return same == known.end() ? known.emplace_back(std::move(problem)) : *same;
}

void ProblemFinder::examine(const Process &process) {
  bool isWhole = true;
  for (const LoadedFile &file : process)
    for (const auto [name, index] : llvm::zip(file.library->needed, file.needs))
      isWhole &= index ? process[*index].library->isElf
                       : input::isDriverLibrary(name) ||
                             (!site.isEnvironment && input::isSystemLibrary(name));
  for (const LoadedFile &file : process) {
    if (!site.isOwn(*file.library))
      continue;
    checkLibraries(process, file);
    checkSymbols(process, file, isWhole);
  }
}

void ProblemFinder::checkLibraries(const Process &process, const LoadedFile &user) {
  for (const auto [name, index] : llvm::zip(user.library->needed, user.needs)) {
    if (!index) {
      const model::Package *lister = site.owners.listing(name);
      if ((!site.isEnvironment && !lister) || !site.site.isWhole || comesWithMachine(site, name))
        continue;
      LoadProblem &problem = add(user, {.kind = LoadProblem::Absent,
                                        .library = name,
                                        .listedBy = lister ? lister->title() : ""});
      const std::string stem = llvm::StringRef(name).split(".so").first.str() + ".so.";
      if (const auto other = site.byName.lower_bound(stem);
          other != site.byName.end() && other->first.starts_with(stem) && other->first != name)
        problem.found =
            site.describe({other->second, other->second->realPath, model::FoundBy::Nothing});
      continue;
    }
    const LoadedFile &found = process[*index];
    const bool isLink =
        llvm::sys::path::filename(found.path) != llvm::sys::path::filename(found.library->realPath);
    if (!found.library->isElf)
      add(user, {LoadProblem::NotALibrary, name, site.describe(found)});
    else if (isLink && llvm::StringRef(site.site.shown).ends_with_insensitive(".whl"))
      add(user, {LoadProblem::LinkInWheel, name, site.describe(found)});
    else if (found.how == model::FoundBy::Nothing && site.isEnvironment &&
             !searchedFor.contains(found.library) && &process[found.loader] == &user)
      add(user, {LoadProblem::Unsearched, name, site.describe(found)});
  }
}

/// `isWhole` says that we have every library of the process that could define a symbol.
void ProblemFinder::checkSymbols(const Process &process, const LoadedFile &user, bool isWhole) {
  const auto fileNeededAs = [&](llvm::StringRef name) -> const LoadedFile * {
    const size_t at = llvm::find(user.library->needed, name) - user.library->needed.begin();
    return at < user.needs.size() && user.needs[at] && process[*user.needs[at]].library->isElf
               ? &process[*user.needs[at]]
               : nullptr;
  };
  const Symbols own = site.symbolsOf(*user.library);
  std::set<llvm::StringRef> lackingVersions;
  for (const elf::NeededVersion &version : llvm::make_second_range(own.neededVersions)) {
    const LoadedFile *found = fileNeededAs(version.library);
    if (!found || version.isWeak || site.exportsOf(*found->library).hasVersion(version.name))
      continue;
    lackingVersions.insert(version.name);
    LoadProblem &problem =
        add(user, {LoadProblem::LacksVersion, version.library.str(), site.describe(*found)});
    if (!llvm::is_contained(problem.lacking, version.name))
      problem.lacking.push_back(version.name.str());
    problem.nearest = site.exportsOf(*found->library).latestVersionLike(problem.lacking[0]);
  }

  const auto [known, isNew] = providers.try_emplace(user.library);
  if (!isNew && llvm::all_of(known->second, [&](const Library *library) {
        return std::ranges::count(process, library, &LoadedFile::library) != 0;
      }))
    return;
  std::vector<const Exports *> scope;
  scope.reserve(process.size());
  for (const LoadedFile &file : process)
    scope.push_back(&site.exportsOf(*file.library));
  for (const Import &import : own.imports()) {
    const bool isKnowable = import.version ? fileNeededAs(import.version->library) &&
                                                 !lackingVersions.contains(import.version->name)
                                           : isWhole;
    if (!isKnowable || isSuppliedAtRunTime(import.name))
      continue;
    const auto provider =
        llvm::find_if(scope, [&](const Exports *exports) { return exports->defines(import); });
    if (provider != scope.end())
      known->second.insert(process[provider - scope.begin()].library);
    else
      blameSymbol(process, user, import);
  }
}

void ProblemFinder::blameSymbol(const Process &process, const LoadedFile &user,
                                const Import &import) {
  // Each costs a search of all the site's symbols, and a few tell the cause.
  constexpr size_t kEnoughSymbols = 20;
  size_t told = 0;
  for (const LoadProblem &problem : problems[user.library]) {
    told += problem.lacking.size();
    if (told >= kEnoughSymbols || llvm::is_contained(problem.lacking, import.name))
      return;
  }
  // Python code may open any library with RTLD_GLOBAL, but not a second one of the same name.
  const Library *shadowed = nullptr;
  for (const Library *library : site.libraries) {
    if (library->machine != user.library->machine || !site.exportsOf(*library).defines(import))
      continue;
    const bool isShadowed =
        !library->soname.empty() && llvm::any_of(process, [&](const LoadedFile &file) {
          return file.library->soname == library->soname;
        });
    if (!isShadowed && !process[0].library->isProgram)
      return;
    shadowed = isShadowed ? library : shadowed;
  }
  const LoadedFile *home = nullptr;
  std::string nearest;
  ptrdiff_t best =
      import.version || shadowed ? -1 : static_cast<ptrdiff_t>(prefixLength(import.name)) - 1;
  std::string name;
  for (const auto [needed, index] : llvm::zip(user.library->needed, user.needs)) {
    if (!index || (import.version && import.version->library != needed) ||
        (shadowed && !import.version && shadowed->soname != needed))
      continue;
    const std::string other = site.symbolsOf(*process[*index].library).nearestExport(import.name);
    if (const ptrdiff_t shared =
            std::ranges::mismatch(import.name, other).in1 - import.name.begin();
        shared > best)
      std::tie(best, home, nearest, name) = std::tuple(shared, &process[*index], other, needed);
  }
  // Elsewhere, a library may count on what its program has loaded.
  if (!home && !process[0].library->isProgram &&
      !(site.isEnvironment && site.site.isWhole && site.isExtension(*process[0].library)))
    return;
  LoadProblem &problem = add(user, {LoadProblem::LacksSymbol,
                                    name,
                                    home ? site.describe(*home) : model::FoundLibrary(),
                                    "",
                                    {},
                                    nearest,
                                    shadowed ? site.pathOf(*shadowed)->shown : ""});
  problem.lacking.push_back(import.name.str());
}

} // namespace kernlink::loading
