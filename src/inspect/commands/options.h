// What `check`, `list` and `diff` are asked.
#pragma once

#include <string>
#include <vector>

namespace kernlink::commands {

struct CommonOptions {
  std::vector<std::string> kernels;
  std::vector<std::string> excluded;
  bool withNeeded = false;
  bool readAll = false;
  unsigned threads = 0;
  bool json = false;
  bool verbose = false;
  bool mangled = false;
  std::string color = "auto";
};

struct MachineOptions {
  std::vector<std::string> gpus;
  std::vector<std::string> drivers;
};

struct CheckOptions : CommonOptions, MachineOptions {
  std::vector<std::string> paths;
  bool strict = false;
  bool sarif = false;
  bool markdown = false;
  std::string baseline;
  std::string writeBaseline;
};

struct ListOptions : CommonOptions, MachineOptions {
  std::vector<std::string> paths;
  bool registered = false;
  bool listsKernels = false;
  bool listsVariables = false;
};

struct DiffOptions : CommonOptions, MachineOptions {
  std::string before;
  std::string after;
  std::vector<std::string> failOn; ///< Lists of model::kLossNames. None means all.
};

} // namespace kernlink::commands
