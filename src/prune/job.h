#pragma once

#include "inspect/rules/rules.h"
#include "inspect/scan/work_queue.h"
#include "model/pruned.h"
#include "prune/choose/selection.h"

namespace kernlink::prune {

using Outcome = model::Pruning;
using model::Stay;
using model::Tally;

/// What holds for every file of one run.
struct Job {
  rules::Question question;
  Wishes wishes;
  bool compresses = false;
  std::string ptxas = {}; ///< Its path, with --compile-ptx.
  std::vector<std::string> excluded = {};
  bool isDryRun = false;
  unsigned threads = 0;
  model::ProgressListener onProgress = {};
};

/// The threads that work on one file.
class Workers {
public:
  /// `bytes` is how much there is to do: a small file is not worth a second thread.
  Workers(const Job &job, llvm::StringRef path, uint64_t bytes)
      : queue(job.threads, job.onProgress) {
    queue.beginFile(path, bytes);
  }

  /// Runs `task` for each index below `count`. Gives the error of the lowest index that has one.
  llvm::Error forEach(size_t count, llvm::function_ref<llvm::Error(size_t)> task);

private:
  scan::WorkQueue queue;
};

} // namespace kernlink::prune
