// The test that decides whether a smaller program still shows the mismatch.
#pragma once

#include "launcher/compare/mismatch.h"
#include "launcher/compile/clang/plan.h"

namespace kernlink::reduce {

struct Observation {
  std::vector<compare::Mismatch> mismatches;
  /// What the device code uses without defining it.
  Words externals;
  /// The compiler's complaint, if the program does not compile.
  std::optional<std::string> failure = {};
  manifest::Manifest host = {};
  manifest::Manifest device = {};
};

Observation compareSides(manifest::Manifest host, manifest::Manifest device);

/// Compiles both sides without optimizing or assembling, and compares them. The jobs are observers.
llvm::Expected<Observation> observe(const launcher::Job &host, const launcher::Job &device,
                                    process::Supervisor &supervisor,
                                    const std::string &cacheFolder);

llvm::StringRef firstError(llvm::StringRef diagnostics);

/// What stays the same about a mismatch while the program around it shrinks.
std::string signatureOf(const compare::Mismatch &mismatch);

/// Lives in a folder, since C-Vise runs each test as a process of its own.
struct Probe {
  std::string folder;
  /// Observers, whose last word is replaced by the program to test. For nvcc, `host` is the
  /// whole command without the program, and `device` is not used.
  Words host = {};
  Words device = {};
  std::string workingFolder = {};
  /// What comes before each candidate, and is not searched.
  std::string prelude = {};
  std::string signature = {};
  /// A candidate may have no mismatch and no external that the original did not have.
  Words knownKinds = {};
  Words knownExternals = {};

  /// Aims at `target`, which is one of the observation's mismatches.
  void aimAt(const compare::Mismatch &target, const Observation &original);
  llvm::Error save() const;
  static llvm::Expected<Probe> load(const std::string &folder);

  llvm::Expected<Observation> observe(llvm::StringRef program,
                                      process::Supervisor &supervisor) const;
  /// The mismatch that we aim at, if `program` still shows it and has not drifted.
  llvm::Expected<std::optional<compare::Mismatch>> test(llvm::StringRef program,
                                                        process::Supervisor &supervisor) const;
  /// Where the smallest candidate that passed is kept.
  std::string bestPath() const { return folder + "/best"; }
};

/// C-Vise's test: exits 0 if the file `candidate` passes the probe in `folder`.
int runProbe(const std::string &folder, const std::string &candidate);

} // namespace kernlink::reduce
