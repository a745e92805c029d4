#pragma once

#include "support/mapped_file.h"

namespace kernlink {

/// A file in memory, if `error` only says that there is no temporary folder, as in a bare
/// container. Otherwise -1.
int fileInMemory(std::error_code error);

/// The one temporary file that a package, or a large image, is unpacked to. It has no name, so
/// nothing is left behind, and a package's own paths never reach the disk.
class Spool {
public:
  static llvm::Expected<std::unique_ptr<Spool>> create();
  Spool(const Spool &) = delete;
  ~Spool();

  /// Threads may call these two at once, for different ranges.
  llvm::Error write(uint64_t offset, ByteView bytes) const;
  /// Has `produce` write the range in place.
  llvm::Error fill(uint64_t offset, uint64_t size,
                   llvm::function_ref<llvm::Error(llvm::MutableArrayRef<char>)> produce) const;

  /// Ends the writing.
  llvm::Expected<std::unique_ptr<MappedFile>> map();

private:
  explicit Spool(int descriptor) : descriptor(descriptor) {}

  int descriptor;
};

} // namespace kernlink
