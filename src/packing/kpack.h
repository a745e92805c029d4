// AMD's kpack archive, which holds the code objects that were taken out of ROCm's libraries.
#pragma once

#include "device/image.h"

#include <map>

namespace kernlink::packing {

/// What a library has in place of its images.
struct KpackReference {
  llvm::StringRef name;
  std::vector<llvm::StringRef> searchPaths; ///< From the library's folder.

  /// What archives call the module whose wrapper has that index.
  std::string entryName(uint32_t index) const { return format("{0}#{1}", name, index); }
};

llvm::Expected<KpackReference> readKpackReference(ByteView bytes);

/// The images of each module, by the name of its entry.
using KpackArchive = std::map<llvm::StringRef, std::vector<device::Entry>>;

llvm::Expected<KpackArchive> readKpackArchive(ByteView bytes);

} // namespace kernlink::packing
