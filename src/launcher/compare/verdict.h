// What to do about the mismatches of one source file, over all its targets.
#pragma once

#include "launcher/compare/diagnostic.h"

#include <llvm/ADT/ArrayRef.h>

namespace kernlink::compare {

struct DeviceSide {
  llvm::StringRef target;
  const manifest::Manifest &manifest;
};

struct Policy {
  bool printRepairs = false;
  bool warnOnly = false;
  /// Any difference behind a pointer is an error, even if the file does not copy that data.
  bool rejectsAnyPointee = false;
  /// Other files' device code may use a symbol by its old name, unless it is internal.
  bool isRelocatable = false;
};

struct Verdict {
  bool rejects = false;
  /// It has what would reject it, but for Policy::warnOnly.
  bool hasFaults = false;
  /// For each device side.
  std::vector<std::vector<manifest::Repair>> repairs;
  /// The diagnostics to print.
  std::string text;
};

/// Mismatches with one cause make one error, and those that a comment accepts make none.
/// `obstacle`, if not null, names what rules out repairs.
Verdict reachVerdict(const manifest::Manifest &host, llvm::ArrayRef<DeviceSide> devices,
                     const char *obstacle, Policy policy, DiagnosticStyle style);

} // namespace kernlink::compare
