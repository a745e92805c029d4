#pragma once

#include "inspect/loading/site_files.h"

#include <set>

namespace kernlink::loading {

/// Finds what the loader would stumble over in the processes of a site.
class ProblemFinder {
public:
  explicit ProblemFinder(SiteFiles &site);

  void examine(const input::Process &process);

  /// By the file that has the need. Each is there once, however many processes have it.
  std::map<const input::Library *, std::vector<model::LoadProblem>> problems;

private:
  void checkLibraries(const input::Process &process, const input::LoadedFile &user);
  void checkSymbols(const input::Process &process, const input::LoadedFile &user, bool isWhole);
  void blameSymbol(const input::Process &process, const input::LoadedFile &user,
                   const Import &import);
  model::LoadProblem &add(const input::LoadedFile &user, model::LoadProblem problem);

  SiteFiles &site;
  std::set<const input::Library *> searchedFor; ///< Those that some process finds by itself.
  /// For each file, the libraries that were found to define all that it imports.
  std::map<const input::Library *, std::set<const input::Library *>> providers;
};

} // namespace kernlink::loading
