// Joins what the host registers with what one device pass defines.
#pragma once

#include "launcher/manifest/manifest.h"

namespace kernlink::compare {

struct Remark {
  manifest::Place place;
  std::string text;

  bool operator==(const Remark &) const = default;
};

struct Mismatch {
  enum Kind {
    TwoNames, ///< One entity has a different name on each side.
    Private,  ///< The device side does not know that the host uses a static or const variable.
    Missing,
    LayoutDiffers,
    SharedName, ///< The host has one name for two entities.
  };

  Kind kind;
  manifest::Entity host;
  /// Empty if it is missing.
  std::string deviceSymbol;
  Remark headline;
  std::vector<Remark> notes = {};
  /// What differs, without any position or number. It stays the same as unrelated code is removed.
  std::string cause = {};
  /// If layouts differ: the innermost class of the user's own that does, as C++ names it.
  std::string culprit = {};
  /// Mismatches of one kind with the same root go back to the same thing in the source.
  std::string root = {};
  /// Whether a repair would touch only names that no other file can use.
  bool isInternal = false;
  /// The layouts differ behind a pointer, and the file does not show that those bytes cross.
  bool mayBeHarmless = false;

  bool isRepairable() const { return kind == TwoNames || kind == Private; }
};

std::vector<Mismatch> findMismatches(const manifest::Manifest &host,
                                     const manifest::Manifest &device,
                                     bool comparesPointees = false);

/// As in "kernel 'scale(float*)'".
std::string titleOf(const manifest::Entity &entity);

/// What the device pass must do about the repairable mismatches.
std::vector<manifest::Repair> repairsFor(const std::vector<Mismatch> &mismatches,
                                         const manifest::Manifest &device);

} // namespace kernlink::compare
