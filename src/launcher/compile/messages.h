// What the launcher says of a compile itself, as opposed to a mismatch.
#pragma once

#include "launcher/compile/clang/plan.h"

namespace kernlink::launcher {

/// The line that Clang's driver adds when a job fails with more than a compile error.
std::string describeFailure(const std::string &compiler, const Job &job,
                            const process::Outcome &outcome);

/// Says that a "compile" or a "link" with GPU code ran without being verified.
void reportUnverified(llvm::StringRef work, llvm::StringRef reason, bool isError);

} // namespace kernlink::launcher
