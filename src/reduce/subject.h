// From the user's command to one program that shows the mismatch, ready to be shrunk.
#pragma once

#include "reduce/probe.h"

namespace kernlink::reduce {

struct Subject {
  Probe probe;
  /// What follows the probe's prelude.
  std::string body;
  compare::Mismatch mismatch;
  std::string target;
  /// The stock command for the program, without the program's path.
  Words command;
  /// Every file that the program was made from.
  std::vector<std::string> inputs;
  /// How long both sides of the original took to parse, which is less than one compile.
  process::Clock::duration parseTime = {};
  bool hasStandIn = false;
  /// The program is no part of the source, but was written from the layouts of the class at fault.
  bool isWrittenAlone = false;
};

/// `command` compiles a source, or names the two files that -save-temps left, with or without a
/// compiler. The error says so if there is no mismatch.
llvm::Expected<Subject> findSubject(const Words &command, process::Supervisor &supervisor,
                                    process::Scratch &scratch);

} // namespace kernlink::reduce
