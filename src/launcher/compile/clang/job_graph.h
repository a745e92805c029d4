// Questions about how the jobs of a plan feed each other.
#pragma once

#include "launcher/compile/clang/plan.h"

#include <set>

namespace kernlink::launcher {

using JobSet = std::set<size_t>;

/// The job, and every job that it depends on.
JobSet withInputs(const Plan &plan, size_t index);

/// `seeds`, and every job that depends on one of them.
JobSet withDependents(llvm::ArrayRef<Job> jobs, JobSet seeds);

/// The job that writes `input` for the job `reader`.
std::optional<size_t> writerOf(const Plan &plan, llvm::StringRef input, size_t reader);

/// With -save-temps, the job that preprocesses the source for a pass.
std::optional<size_t> preprocessorOf(const Plan &plan, size_t pass);

/// Whether the driver writes a file itself, such as the glue for linking relocatable HIP code, so
/// that running its jobs is not enough.
bool needsDriver(const Plan &plan, const process::Scratch &scratch);

} // namespace kernlink::launcher
