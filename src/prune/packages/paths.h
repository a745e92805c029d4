// The named paths -> every file under them, and where each one's output goes.
#pragma once

#include "model/pruned.h"
#include "prune/options.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>

namespace kernlink::prune {

struct Route {
  std::string source;
  /// Absolute, with no link in it. With --in-place it is the file itself. Empty in a dry run with
  /// no -o.
  std::string destination;
  llvm::sys::fs::file_status status;
  bool isNamed = false;
  bool isExcluded = false;
  /// The destinations of the other hard links to it among the inputs.
  std::vector<std::string> links = {};
};

struct Routes {
  std::vector<Route> files = {};
  std::vector<Route> symbolicLinks = {};
  /// What else a copy of a folder needs. A folder comes before those in it.
  std::vector<Route> folders = {};
  /// To be made first, for the outputs to go into.
  std::string outputFolder = {};
  /// To anything that is not pruned with the inputs.
  std::vector<model::OutwardLink> outwardLinks = {};
};

/// Links are followed only where they are named. Refuses an output that would touch an input.
llvm::Expected<Routes> routesOf(const Options &options);

/// All but temporary names, which belong to a run that is not finished.
llvm::Expected<std::set<std::string>> namesIn(const std::string &folder);
llvm::Error checkIsEmpty(const std::string &folder);
llvm::Expected<std::string> linkText(const std::string &link);

} // namespace kernlink::prune
