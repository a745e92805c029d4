// Holds the records of what is linked together against each other.
#pragma once

#include "record/record.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace kernlink::record {

/// An object, a library or a program.
struct Part {
  const Records *records = nullptr;
  /// Parts with the same number are members of one archive.
  size_t file = 0;
  /// It is a library or a program.
  bool isLinked = false;
};

/// One source file's view of a kernel or variable.
struct Party {
  size_t part = 0;
  const Record *record = nullptr;
  const Entry *entry = nullptr;
};

struct Conflict {
  Party first;
  /// It has the definition.
  Party second;
  /// If not, the program may work: see `notes`.
  bool isCertain = false;
  /// What differs, as in "parameter 2 ('n')".
  std::string what = {};
  /// What each party has.
  std::vector<std::string> notes = {};
  /// Conflicts between two sources that have the same root have one cause.
  std::string root = {};
  /// The other kernels and variables that this cause affects.
  std::vector<const Entry *> others = {};

  /// Names both sources, and the kernel or variable, which the caller may have shortened.
  std::string headline(llvm::StringRef name) const;
};

std::optional<Conflict> conflictBetween(const Party &first, const Party &second);

/// Whether two parts are known to be linked or loaded together.
using AreJoined = llvm::function_ref<bool(size_t, size_t)>;

/// A use is held to the definition in its own file. Without one, it must agree with one of those
/// that the joined parts offer, or else any part. There is one conflict for each cause, and certain
/// ones come first.
std::vector<Conflict> findConflicts(llvm::ArrayRef<Part> parts, AreJoined areJoined);

/// By name, the kernels of which two files have their own copies, with different layouts. That does
/// harm only if the linker has merged the functions that launch them.
std::map<std::string, Conflict> conflictsOfOwnCopies(const Records &records);

} // namespace kernlink::record
