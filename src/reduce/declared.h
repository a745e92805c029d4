// A class as the source declares it. The launcher's layouts for nvcc lack the members that hold no
// data, and those are often why nvcc goes wrong. So the file is compiled once more, with -g.
#pragma once

#include "launcher/manifest/manifest.h"
#include "process/workspace.h"

namespace kernlink::reduce {

struct DeclaredClass {
  std::vector<manifest::Layout> layouts;
  uint64_t index = 0;
};

/// `command` is nvcc's, with its source and no output. `text` is the host's preprocessed text.
/// Gives none if the debug information has no class of that name, place and size.
llvm::Expected<std::optional<DeclaredClass>> findDeclaredClass(const manifest::Layout &wanted,
                                                               Words command, llvm::StringRef text,
                                                               process::Supervisor &supervisor,
                                                               process::Scratch &scratch);

} // namespace kernlink::reduce
