// Paths -> model: joins each file's host side to its device side.
#pragma once

#include "host/recover.h"
#include "inspect/input/input.h"
#include "model/binary.h"
#include "model/progress.h"
#include "packing/image_set.h"

namespace kernlink::scan {

/// Says which images an answer rests on, if only some GPUs are in question. Of the others, the
/// tables are enough.
struct Focus {
  /// Whether one of the GPUs picks that image of a module.
  std::function<bool(llvm::ArrayRef<model::Image>, size_t)> isPicked;
  /// Once those are read: whether the others are needed too, for what the module registers.
  std::function<bool(llvm::ArrayRef<model::Image>, const model::Module &)> needsAll;
};

struct Options {
  input::WalkOptions walk = {};
  bool readsImages = true;
  device::Depth depth = device::Depth::Everything;
  bool followsLaunches = true;
  bool linksFiles = false;    ///< Whether to work out how the loader binds the files to each other.
  bool joinsGpuFiles = false; ///< Whether a library stands for its files for single GPUs.
  unsigned threads = 0;       ///< 0 for all cores.
  std::optional<Focus> focus = {};
  model::ProgressListener onProgress = {};
};

/// The files with GPU code, those that could not be read, and an empty one for each platform of a
/// container image that has several.
std::vector<model::File> scanPaths(llvm::ArrayRef<std::string> paths, const Options &options,
                                   model::NamePool &names);

/// One file that is already in memory.
model::File scanBytes(ByteView bytes, const Options &options, model::NamePool &names);

} // namespace kernlink::scan
