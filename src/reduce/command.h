// From a command as the launcher takes it to the compiler's own. A wrapper decides by itself what
// to compile, so it is run with the launcher's interposer. That calls us back in the compiler's
// place, and we write the call down instead of compiling.
#pragma once

#include "process/workspace.h"

namespace kernlink::reduce {

/// The Clang or nvcc command that `command` comes to, without response files. This process takes on
/// the folder and the environment that a wrapper gives it.
llvm::Expected<Words> compilerCommand(Words command, process::Supervisor &supervisor,
                                      process::Scratch &scratch);

/// The callback. It writes a compile of GPU code to `file`, and fails so that the wrapper stops.
/// Any other call, such as one for the version, is run.
int recordCall(const std::string &file, const Words &command);

/// Whether it is one of the files that Clang's -save-temps leaves.
bool isPreprocessed(llvm::StringRef path);

} // namespace kernlink::reduce
