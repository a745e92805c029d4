// Finds a library's kpack archives where ROCm's runtime would. docs/inputs.md has the rules.
#pragma once

#include "inspect/input/input.h"
#include "model/binary.h"
#include "packing/kpack.h"

#include <set>

namespace kernlink::scan {

/// Whether it is a linked file whose images are in kpack archives.
bool refersToKpack(ByteView bytes);

/// The archives that one run has opened. Several libraries share each.
class KpackShelf {
  struct Archive;

public:
  /// The archives that one reference leads to.
  class Selection {
  public:
    /// One image for each target, from the first archive that has it.
    std::vector<device::Entry> imagesOf(llvm::StringRef entry) const;

    packing::KpackReference reference;
    std::shared_ptr<model::KpackSearch> search = std::make_shared<model::KpackSearch>();
    std::vector<model::Unread> unread; ///< Why there may be other images than these.

  private:
    friend KpackShelf;
    /// Each with the processor in its file name, if it was found by one.
    std::vector<std::pair<const Archive *, std::string>> archives;
  };

  Selection select(ByteView reference, const input::Path &library);
  /// Whether a library has led to this file.
  bool holds(const input::Path &path) const;

private:
  using Files = std::shared_ptr<const input::FileSystem>;

  struct Archive {
    input::Contents contents;
    packing::KpackArchive entries;
    std::set<model::Target> targets;
    std::optional<model::Unread> damage;
  };

  /// Null if there is no such file.
  const Archive *open(const Files &files, const std::string &path);
  void addMatches(const Files &files, const std::string &pattern, Selection &selection);

  std::map<std::pair<Files, std::string>, Archive> opened;
};

} // namespace kernlink::scan
