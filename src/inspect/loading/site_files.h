#pragma once

#include "inspect/input/library_search.h"
#include "inspect/loading/owners.h"
#include "inspect/loading/symbols.h"

#include <llvm/ADT/DenseMap.h>

namespace kernlink::loading {

/// The linked files of one site, and the processes that they would make.
class SiteFiles {
public:
  /// `paths` are all its files that may matter.
  SiteFiles(const input::Site &site, llvm::ArrayRef<input::Path> paths);

  /// Null unless it is one of those.
  const input::Path *pathOf(const input::Library &library) const {
    return visited.lookup(&library);
  }
  bool isOwn(const input::Library &library) const;
  model::FoundLibrary describe(const input::LoadedFile &file);
  Symbols symbolsOf(const input::Library &library) const { return {*site.files, library.realPath}; }
  const Exports &exportsOf(const input::Library &library);
  /// Its own library that is known by that name and lies nearest to `user`, or null.
  const input::Path *anywhere(llvm::StringRef name, const input::LoadedFile &user) const;
  /// Whether Python opens it as a module.
  bool isExtension(const input::Library &library);

  const input::Site &site;
  /// Whether all that its files need is here or in the system's folders, but for the driver.
  bool isEnvironment;
  input::LibrarySearch search;
  Owners owners;
  std::vector<const input::Library *> libraries; ///< In the order of the paths.
  std::multimap<std::string, const input::Library *, std::less<>>
      byName; ///< By SONAME or file name.
  /// One for each program, extension, and library that nothing needs.
  std::vector<input::Process> processes;

private:
  void loadAll();

  std::vector<std::string> realFolders;
  llvm::DenseMap<const input::Library *, const input::Path *> visited;
  std::map<const input::Library *, Exports> exports;
};

} // namespace kernlink::loading
