// The named paths -> every file under them, and where each one's output goes.
#pragma once

#include "prune/options.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>

namespace kernlink::prune {

struct Route {
  std::string source;
  /// With --in-place, the file itself with no link in its path. Empty in a dry run with no -o.
  std::string destination;
  llvm::sys::fs::file_status status;
  bool isNamed = false;
  /// The destinations of the other hard links to it among the inputs.
  std::vector<std::string> links = {};
};

struct Routes {
  std::vector<Route> files = {};
  /// What else a copy of a folder needs. A folder comes before those in it.
  std::vector<Route> folders = {};
  std::vector<Route> symbolicLinks = {};
  /// To be made first, for the outputs to go into.
  std::string outputFolder = {};
};

/// Links are followed only where they are named. Refuses an output that would touch an input.
llvm::Expected<Routes> routesOf(const Options &options);

} // namespace kernlink::prune
