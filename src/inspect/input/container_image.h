// Container images, as OCI layouts and as `docker save` and `skopeo copy dir:` write them.
#pragma once

#include "inspect/input/tree.h"

#include <set>

namespace kernlink::input {

struct Blob {
  std::string path; ///< From the folder of the layout.
  std::optional<uint64_t> size = {};
  bool isLayer = true;        ///< If not, it is one file, as in an OCI artifact.
  std::string tarDigest = {}; ///< Of a layer, once it is decompressed.
};

/// One image, for one platform.
struct ContainerImage {
  std::string label = {}; ///< Tells it from the others of its layout; empty if there are none.
  std::string tag = {};
  std::string platform = {}; ///< "linux/arm64"
  std::vector<std::string> environment = {};
  std::vector<Blob> layers = {};
  std::string damage = {}; ///< Why its layers are not known.
};

struct ImageLayout {
  std::vector<ContainerImage> images;
  /// The names in the folder that belong to the images, and mean nothing alone.
  std::set<std::string> parts;
};

/// Whether a file of this path in a package may be a part of an image.
bool mayBeImagePart(llvm::StringRef path);

/// The images in a folder, if it has any. `isCut` says that its package ended early.
ImageLayout readImageLayout(const FileSystem &files, const std::string &folder, bool isCut);

/// Fails unless every layer is whole: one that is not could replace or remove any file.
llvm::Expected<std::shared_ptr<Tree>> stackLayers(const ContainerImage &image,
                                                  const FileSystem &files,
                                                  const std::string &folder, UnpackBudget &budget,
                                                  const UnpackOptions &options);

} // namespace kernlink::input
