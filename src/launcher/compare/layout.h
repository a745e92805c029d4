#pragma once

#include "launcher/compare/mismatch.h"

#include <deque>
#include <optional>
#include <set>

namespace kernlink::compare {

struct LayoutDifference {
  /// What differs: a size, a kind, an offset, a member or a capture; and in which member.
  std::string cause;
  /// The way to that member from the value, as in "range.count".
  std::string path;
  /// The host's side of it, the device's, and the members that lead there.
  std::vector<Remark> notes;
  /// The innermost class that differs and has a Layout::spelling.
  std::string culprit = {};
  /// As Mismatch::root: the innermost class that differs, or the two types of a scalar.
  std::string root = {};
  bool isBehindPointer = false;
  /// It lies in a type that has Layout::isCopied.
  bool isInCopiedData = false;

  /// Data behind a pointer may differ without harm, if only kernels write and read it.
  bool isHarmful() const { return !isBehindPointer || isInCopiedData; }
};

/// A root that stands for what is written at `place`.
std::string rootAt(const manifest::Place &place);

/// Compares the two sides of one file. For two files, the one that passes a value is the "host".
class LayoutComparer {
public:
  struct Side {
    const std::vector<manifest::Layout> &layouts;
    /// How a note on this side starts, as in "on the host".
    std::string where;
  };

  LayoutComparer(const Side &host, const Side &device, bool comparesPointees)
      : hostLayouts(host.layouts), deviceLayouts(device.layouts), hostWhere(host.where),
        deviceWhere(device.where), comparesPointees(comparesPointees) {}
  LayoutComparer(const manifest::Manifest &host, const manifest::Manifest &device,
                 bool comparesPointees)
      : LayoutComparer({host.layouts, "on the host"}, {device.layouts, "on the device"},
                       comparesPointees) {}

  /// The first way in which the device would misread the bytes that the host passes. One that is
  /// harmful goes before any other.
  std::optional<LayoutDifference> compare(const manifest::Member &host,
                                          const manifest::Member &device);

private:
  /// What a pointer leads to on each side. Both have the path there as their name.
  struct Pointees {
    manifest::Member host;
    manifest::Member device;
  };

  LayoutDifference bothSides(const std::string &cause, const std::string &path, Remark host,
                             Remark device) const;
  void follow(const manifest::Member &host, const manifest::Member &device,
              const std::string &path);
  std::optional<LayoutDifference> compare(const manifest::Member &host,
                                          const manifest::Member &device, const std::string &path,
                                          bool comparesKinds);
  std::vector<const manifest::Member *> twinsOf(const manifest::Layout &host,
                                                const manifest::Layout &device) const;
  std::optional<LayoutDifference> compareMembers(const manifest::Layout &host,
                                                 const manifest::Layout &device,
                                                 const std::string &path, bool comparesKinds);
  std::optional<LayoutDifference> compareScalars(const std::vector<manifest::Member> &host,
                                                 const std::vector<manifest::Member> &device,
                                                 const manifest::Place &hostPlace,
                                                 const manifest::Place &devicePlace,
                                                 bool comparesKinds);

  const std::vector<manifest::Layout> &hostLayouts;
  const std::vector<manifest::Layout> &deviceLayouts;
  const std::string hostWhere;
  const std::string deviceWhere;
  const bool comparesPointees;
  std::deque<Pointees> pending;
  /// The pairs that were put in `pending` since the last difference. This is what ends a cycle.
  std::set<std::pair<uint64_t, uint64_t>> followed;
  std::set<std::tuple<uint64_t, uint64_t, bool>> knownEqual;
};

} // namespace kernlink::compare
