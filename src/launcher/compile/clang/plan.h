// The jobs that Clang's driver would run for a command, and how they depend on each other.
#pragma once

#include "process/workspace.h"

namespace kernlink::launcher {

struct Job {
  Words words;
  std::vector<std::string> outputs = {};
  /// Earlier jobs that write a file which this one names.
  std::vector<size_t> after = {};

  bool isClang() const { return words.size() > 1 && words[1] == "-cc1"; }
  bool isDevice() const { return hasFlag(words, {"-fcuda-is-device"}); }
  llvm::StringRef language() const { return valueOf(words, "-x"); }
  llvm::StringRef target() const { return valueOf(words, "-target-cpu"); }
  bool readsPreprocessed() const { return language().ends_with("-cpp-output"); }
  /// Ours, which a plan has each job that reads CUDA or HIP load after any of the user's.
  llvm::StringRef plugin() const { return valueOf(words, "-load"); }
  /// As the driver listed it.
  Words withoutPlugin() const;
  bool readsGpuSource() const;
  /// Whether it parses CUDA or HIP and generates code from it.
  bool compilesGpuSource() const;
  /// The same job with another action, such as -E, and another output.
  Words withAction(llvm::StringRef action, llvm::StringRef output) const;
};

/// The passes over one source file, as indices of jobs.
struct Unit {
  std::string source;
  size_t host = 0;
  std::vector<size_t> devices = {};
};

struct Plan {
  std::vector<Job> jobs;
  std::vector<Unit> units;
  /// The driver's arguments as it saw them: from configuration files, then from the command.
  Words driverArguments;
  /// What the driver itself prints before it runs a job.
  std::string driverOutput;
  bool isVerbose = false;
};

/// Asks the compiler for its jobs, whose temporary files then lie in `scratch`.
/// A plan has no units if the command generates no GPU code, or if the driver rejects it.
/// An error says why a compile with GPU code cannot be verified.
llvm::Expected<Plan> makePlan(const Words &command, process::Supervisor &supervisor,
                              const process::Scratch &scratch);

} // namespace kernlink::launcher
