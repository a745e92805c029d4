#pragma once

#include "inspect/input/file_system.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>

namespace kernlink::input {

/// Whether the bytes start a zip, tar, Debian or RPM archive, or a compressed stream.
bool isPackage(ByteView start);

/// What a package and all those inside it have unpacked so far.
struct UnpackBudget {
  static constexpr uint64_t kEntryOverhead = 512; ///< So that endless empty entries count too.

  uint64_t packedBytes = 0;
  uint64_t unpackedBytes = 0;

  /// Refuses to go past the limits.
  llvm::Error spend(uint64_t bytes);
};

struct PackageEntry {
  /// `Other` is what nobody wants to read. It still takes the place of an earlier entry.
  enum Kind : uint8_t { Other, File, Folder, Link, HardLink };

  Kind kind = Other;
  std::string name = {}; ///< Empty for a lone compressed file.
  std::string target = {};
  Contents contents = {};
};

struct Unpacked {
  std::vector<PackageEntry> entries = {}; ///< In the package's order, as far as they were read.
  std::string damage = {};                ///< Why the rest was not.
  bool lacksOnlyEndMark = false;
  /// It proved to be an archive, or to hold something that we want. If not, it may be mere data.
  bool mayHideFiles = false;
};

struct UnpackOptions {
  /// Whether a file is worth unpacking. Threads may call it at once.
  std::function<bool(llvm::StringRef name, ByteView start)> wants;
  /// Runs the tasks, which unpack that many bytes, side by side.
  std::function<void(uint64_t bytes, llvm::ArrayRef<std::function<void()>>)> runAll;
  /// Whether the members of a zip file that are not wanted are held against their checksums too.
  bool verifiesAll = false;
};

Unpacked unpack(const Contents &package, UnpackBudget &budget, const UnpackOptions &options);

} // namespace kernlink::input
