// What `reduce` asks of a compiler, answered by nvcc.
#pragma once

#include "reduce/probe.h"

namespace kernlink::reduce {

/// Stands among an observation's externals if the host compiler rejects nvcc's stubs, as a mismatch
/// can make it do. A smaller program may then do the same, and otherwise may not.
inline constexpr const char *kBrokenStubs = "(stubs)";

/// The first source and target that have a mismatch.
struct NvccMismatch {
  std::string target;
  Observation seen;
  /// What compiles that source, without an output.
  Words command;
  /// The preprocessed sides, with their macros, and with the toolkit's headers as system headers.
  std::string host = {};
  std::string device = {};
  std::vector<std::string> searchPath = {};
};

/// Gives none if the sides agree.
llvm::Expected<std::optional<NvccMismatch>>
findNvccMismatch(const Words &command, process::Supervisor &supervisor, process::Scratch &scratch);

/// The command that compiles a preprocessed program for one target. Its path is to follow.
Words nvccCommandFor(const Words &command, const std::string &target);

llvm::Expected<Observation> observeWithNvcc(Words command, const std::string &source,
                                            process::Supervisor &supervisor);

} // namespace kernlink::reduce
