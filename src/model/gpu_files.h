// The files for single GPUs that a library such as rocBLAS loads from a folder beside it.
#pragma once

#include "model/target.h"

#include <vector>

namespace kernlink::model {

struct GpuFile {
  enum Role : uint8_t {
    Absent, ///< An index counts on it, but it is not there.
    Data,
    Index, ///< Where the library starts: it lists the kernels and the files that hold them.
    Code,
    BrokenCode, ///< Its name promises code that it does not hold.
  };

  std::string name;          ///< From the set's folder.
  std::optional<Target> gpu; ///< By its name. Nothing if all GPUs share it.
  Role role;
};

struct GpuFiles {
  std::string folder;   ///< From the library's own. If there are no files, where they belong.
  std::string variable; ///< The environment variable that names another folder, if there is one.
  bool isOverridden = false;
  std::vector<GpuFile> files = {};
};

} // namespace kernlink::model
