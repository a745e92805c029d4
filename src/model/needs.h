// What a linked file needs of the files around it and of the driver, and what the loader makes of
// that.
#pragma once

#include "model/driver.h"

#include <vector>

namespace kernlink::model {

/// The CUDA or HIP runtime that a linked file brings or asks for.
struct Runtime {
  Vendor vendor;
  uint32_t major;
};

/// What led the loader to a file.
enum class FoundBy : uint8_t { Name, Rpath, Variable, Runpath, System, Nothing };

struct FoundLibrary {
  std::string path = {}; ///< As shown.
  FoundBy how = FoundBy::Nothing;
  std::string package = {}; ///< "libnvjitlink 12.4.127", if one recorded it.
};

/// Why the loader refuses a file, or may.
struct LoadProblem {
  enum Kind : uint8_t {
    Absent,
    NotALibrary,
    LinkInWheel,
    Unsearched, ///< It is there, but on no search path, and nothing else loads it.
    LacksVersion,
    LacksSymbol
  };

  Kind kind;
  std::string library;       ///< As it is needed. Empty if nothing tells where a symbol belongs.
  FoundLibrary found = {};   ///< For an absent one, another major version of it.
  std::string listedBy = {}; ///< The package whose record has the absent one.
  std::vector<std::string> lacking = {}; ///< Symbols or versions.
  std::string nearest = {};  ///< What the library has that is most like the first of those.
  std::string shadowed = {}; ///< Another copy of the library, which has it.
};

/// A libcuda among the inputs.
struct OwnDriver {
  FoundLibrary found;
  bool isStub = false;
  Driver version = {};   ///< Of a forward-compatible one.
  bool isForced = false; ///< It comes first whatever the machine's driver is.
};

struct Needs {
  std::optional<Vendor> vendor = {};   ///< Whose GPU libraries it uses.
  std::vector<std::string> files = {}; ///< The reported files that it needs itself, as shown.
  std::vector<LoadProblem> problems = {};

  std::optional<Runtime> runtime = {};
  std::optional<Driver> ownRocm = {}; ///< The release of a HIP runtime among the inputs.
  std::vector<std::string> driverFunctions = {};
  std::optional<OwnDriver> ownDriver = {};
  std::vector<std::string> requirements =
      {}; ///< Its image's NVIDIA_REQUIRE_ variables, as NAME=VALUE.
  bool compilesKernels = false;
};

} // namespace kernlink::model
