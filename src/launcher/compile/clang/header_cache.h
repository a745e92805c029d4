// The cache of precompiled leading headers. Nothing in it is ever changed in place, and a pass that
// cannot load an entry parses everything instead, so parallel builds need no lock.
#pragma once

#include "launcher/compile/options.h"
#include "launcher/manifest/manifest.h"
#include "support/arguments.h"

#include <chrono>
#include <optional>

namespace kernlink::launcher {

struct CachedHeader {
  /// Empty where the headers turned out not to be reusable, so that nobody tries again.
  std::string path;
  manifest::HeaderInputs inputs;
  /// The Make rule of the pass that precompiled it, if the compile asks for one.
  std::string dependencies;
};

class HeaderCache {
public:
  /// Creates the folder.
  static llvm::Expected<HeaderCache> open(const Options &options);

  /// Whether a pass with these flags can start from a precompiled header and lose nothing.
  static bool suits(const Words &job);
  static std::string keyFor(Words job, llvm::StringRef leadingText);

  /// The entry, if nothing that it was made from has changed.
  std::optional<CachedHeader> find(const std::string &key) const;
  /// Where to write a new precompiled header.
  std::string newPath(const std::string &key) const;
  /// Publishes an entry, unless an input changed after `startTime`. Returns whether it did.
  bool store(const std::string &key, const CachedHeader &header,
             std::chrono::system_clock::time_point startTime);
  void forget(const std::string &key) const;
  /// Removes the least recently used files until the rest fit the cap.
  void trim() const;

private:
  HeaderCache(std::string folder, uint64_t maxBytes)
      : folder(std::move(folder)), maxBytes(maxBytes) {}
  std::string indexPath(const std::string &key) const;

  std::string folder;
  uint64_t maxBytes;
};

} // namespace kernlink::launcher
