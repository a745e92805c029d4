#pragma once

#include "launcher/compare/verdict.h"
#include "launcher/nvcc/listing.h"
#include "launcher/nvcc/make_rule.h"
#include "launcher/nvcc/sides.h"
#include "process/workspace.h"

namespace kernlink::nvcc {

struct BuildOptions {
  compare::Policy policy;
  RuleOptions rule = {};
  unsigned jobs = 0;
  bool isVerbose = false;
  bool writesRecord = false;
};

struct Result {
  /// What nvcc would have given, with the comparison's diagnostics and verdict.
  process::Outcome outcome;
  /// Empty if both sides of every source were compared in full.
  std::string whyUnverified = {};
  /// For each source of which both sides could be read.
  std::vector<Sides> sources = {};
};

llvm::Expected<Listing> listSteps(Words command, process::Supervisor &supervisor,
                                  const process::Scratch &scratch);

/// The command that runs a line of the listing, as nvcc would.
process::Command shellCommand(const Listing &listing, const std::string &line,
                              const process::Scratch &scratch);

/// Does what nvcc would, compares the sides, and leaves no object that was rejected.
llvm::Expected<Result> runSteps(const Listing &listing, const BuildOptions &options,
                                process::Supervisor &supervisor, process::Scratch &scratch);

} // namespace kernlink::nvcc
