// Triton leaves a folder for each compile of a kernel NAME:
//   NAME.json                 the metadata, with what a launch needs
//   NAME.cubin or NAME.hsaco  the image
//   NAME.ttgir                the IR, with the arguments
//   NAME.source or NAME.ttir  earlier IR, which is the same for every target
// A cache also has folders for Python's launchers and for compiles that failed. They have no image.
#pragma once

#include "bind/triton/signature.h"
#include "model/image.h"

namespace kernlink::bind::triton {

/// What Triton's own launcher takes from the metadata.
struct Settings {
  uint32_t threads = 0;
  /// One program of the caller's grid is this many blocks.
  model::Shape cluster = {1, 1, 1};
  uint32_t sharedBytes = 0;
  bool isCooperative = false;
  bool isDependent = false;

  bool operator==(const Settings &) const = default;
};

/// Memory that the kernel needs for each block of a launch.
struct Scratch {
  uint32_t bytes = 0;
  uint32_t alignment = 1;

  bool operator==(const Scratch &) const = default;
};

/// One compile, for one target.
struct Compiled {
  std::string name;
  std::string hash;
  std::string target; ///< "sm_90" or "gfx942".
  uint32_t warps = 0;
  uint32_t stages = 0;
  Settings settings = {};
  /// For the pointers that follow the kernel's own arguments: the global one, and the profiler's.
  std::array<Scratch, 2> scratch = {};
  std::vector<Argument> arguments = {};

  std::string label = {}; ///< The name that the user gave it, or its own.
  std::string imagePath = {};
  std::string image = {};
  uint64_t sourceDigest = 0;
};

/// Fills in all but the last four fields.
llvm::Expected<Compiled> parseCompiled(llvm::StringRef metadata, llvm::StringRef ir);

/// Whether an input of `bind` is `FOLDER` or `NAME=FOLDER`.
bool namesFolder(llvm::StringRef input);

/// Every kernel in such a folder or below it. There is at least one.
llvm::Expected<std::vector<Compiled>> readCache(llvm::StringRef input);

} // namespace kernlink::bind::triton
