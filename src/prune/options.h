// What `prune` is asked.
#pragma once

#include <string>
#include <vector>

namespace kernlink::prune {

struct Options {
  std::vector<std::string> gpus;
  std::vector<std::string> drivers;
  std::vector<std::string> paths;
  std::vector<std::string> excluded;
  std::string output; ///< Empty with `inPlace`, and perhaps with `dryRun`.
  bool inPlace = false;
  bool dryRun = false;
  bool keepPtx = false;
  bool compress = false;
  bool compilePtx = false;
  unsigned threads = 0;
  bool verbose = false;
  bool json = false;
};

} // namespace kernlink::prune
