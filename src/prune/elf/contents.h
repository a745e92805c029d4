// One ELF file or static archive, with its host side recovered and none of its images read.
#pragma once

#include "prune/elf/static_archive.h"
#include "prune/job.h"

namespace kernlink::prune {

struct Contents {
  /// Fails if any of the host side is not known.
  static llvm::Expected<Contents> open(llvm::StringRef path, ByteView bytes, const Job &job,
                                       Workers &workers);

  /// Whether a file that starts so could be opened, and may hold GPU code.
  static bool isCandidate(ByteView start);

  /// A binary and a module of it.
  struct Place {
    size_t binary;
    model::Module *module;
  };
  std::vector<Place> modules();

  std::unique_ptr<model::NamePool> names = std::make_unique<model::NamePool>();
  model::File file = {};
  std::vector<ByteView> bytes = {}; ///< Of each of `file.binaries`.
  std::optional<StaticArchive> archive = {};
};

} // namespace kernlink::prune
