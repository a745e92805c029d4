// Python code loads libraries ahead of the extensions that need them: `import torch` comes first,
// and an extension for it has no RPATH. So a library that the loader's search does not find may be
// any of the site's that has its name.
#include "inspect/loading/site_files.h"

#include "support/error.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::loading {
namespace {

using input::Library;
using input::LoadedFile;
using llvm::sys::path::filename;

llvm::StringSet<> namesOf(llvm::ArrayRef<input::Path> paths) {
  llvm::StringSet<> names;
  for (const input::Path &path : paths)
    names.insert(filename(path.inFiles));
  return names;
}

/// An image with no C library is a mere container of files.
bool hasSystem(const input::Site &site, llvm::ArrayRef<input::Path> paths) {
  return site.kind == input::Site::Environment ||
         (site.kind == input::Site::Image && llvm::any_of(paths, [](const input::Path &path) {
            return filename(path.inFiles) == "libc.so.6" ||
                   filename(path.inFiles).starts_with("libc-2.");
          }));
}

} // namespace

SiteFiles::SiteFiles(const input::Site &site, llvm::ArrayRef<input::Path> paths)
    : site(site), isEnvironment(hasSystem(site, paths)),
      search(*site.files, isEnvironment || site.kind == input::Site::Image),
      owners(site, namesOf(paths)) {
  for (const std::string &folder : site.folders)
    realFolders.push_back(site.files->realPath(folder).value_or(folder) + "/");
  for (const input::Path &path : paths) {
    const Library *library = search.libraryAt(path.inFiles);
    if (!library || !library->isElf || library->machine == 0 ||
        !visited.try_emplace(library, &path).second)
      continue;
    libraries.push_back(library);
    // The toolkit's stubs have the names of the real libraries, and are there only to link with.
    if (!library->isProgram && !llvm::StringRef(library->realPath).contains("/stubs/"))
      byName.emplace(library->soname.empty() ? filename(path.inFiles).str() : library->soname,
                     library);
  }
  const std::string python = site.shown + "/bin/python";
  if (const Library *interpreter =
          site.kind == input::Site::Environment ? search.libraryAt(python) : nullptr)
    search.opener = {interpreter, python};
  loadAll();
}

void SiteFiles::loadAll() {
  const auto review = [&](const std::string &name, const LoadedFile &user,
                          std::optional<LoadedFile> &found) {
    if (input::isDriverLibrary(name) || (found && !isEnvironment && !isOwn(*found->library)))
      found.reset();
    // Outside an environment, the system's copy is more likely than a stray one.
    const bool mayBeAnywhere =
        !found && !input::isDriverLibrary(name) && (isEnvironment || !input::isSystemLibrary(name));
    if (const input::Path *path = mayBeAnywhere ? anywhere(name, user) : nullptr)
      found = {search.libraryAt(path->inFiles), path->inFiles, model::FoundBy::Nothing};
  };
  llvm::StringSet<> needed;
  for (const Library *library : libraries)
    needed.insert_range(library->needed);
  llvm::DenseSet<const Library *> loaded;
  for (const bool takesAny : {false, true}) {
    for (const Library *library : libraries) {
      const std::string &path = pathOf(*library)->inFiles;
      if (loaded.contains(library) ||
          (!takesAny && (needed.contains(library->soname) || needed.contains(filename(path)))))
        continue;
      for (const LoadedFile &file : processes.emplace_back(search.load(path, review)))
        loaded.insert(file.library);
    }
  }
}

bool SiteFiles::isOwn(const Library &library) const {
  return site.files != input::disk() || pathOf(library) ||
         llvm::any_of(realFolders, [&](const std::string &folder) {
           return library.realPath.starts_with(folder);
         });
}

model::FoundLibrary SiteFiles::describe(const LoadedFile &file) {
  const model::Package *owner = owners.of(file.path);
  std::string shown = site.files == input::disk()
                          ? file.library->realPath
                          : format("{0}({1})", site.shown, file.library->realPath);
  return {pathOf(*file.library) ? pathOf(*file.library)->shown : shown, file.how,
          owner ? owner->title() : ""};
}

const Exports &SiteFiles::exportsOf(const Library &library) {
  const auto known = exports.find(&library);
  return (known != exports.end() ? known : exports.try_emplace(&library, symbolsOf(library)).first)
      ->second;
}

const input::Path *SiteFiles::anywhere(llvm::StringRef name, const LoadedFile &user) const {
  const Library *nearest = nullptr;
  const std::string &own = user.library->realPath;
  for (const auto &[key, library] : llvm::make_range(byName.equal_range(std::string_view(name))))
    if (library->machine == user.library->machine &&
        (!nearest || std::ranges::mismatch(own, library->realPath).in1 >
                         std::ranges::mismatch(own, nearest->realPath).in1))
      nearest = library;
  return nearest ? pathOf(*nearest) : nullptr;
}

bool SiteFiles::isExtension(const Library &library) {
  const std::string entry = "PyInit_" + filename(library.realPath).split('.').first.str();
  return exportsOf(library).defines({entry, llvm::xxh3_64bits(entry), nullptr});
}

} // namespace kernlink::loading
