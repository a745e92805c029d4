#include "launcher/compile/clang/job_graph.h"

namespace kernlink::launcher {

JobSet withInputs(const Plan &plan, size_t index) {
  JobSet set = {index};
  for (size_t job = index + 1; job-- > 0;)
    if (set.contains(job))
      set.insert(plan.jobs[job].after.begin(), plan.jobs[job].after.end());
  return set;
}

JobSet withDependents(llvm::ArrayRef<Job> jobs, JobSet seeds) {
  for (const auto [index, job] : llvm::enumerate(jobs))
    if (llvm::any_of(job.after, [&](size_t earlier) { return seeds.contains(earlier); }))
      seeds.insert(index);
  return seeds;
}

std::optional<size_t> writerOf(const Plan &plan, llvm::StringRef input, size_t reader) {
  for (const size_t earlier : plan.jobs[reader].after)
    if (llvm::is_contained(plan.jobs[earlier].outputs, input))
      return earlier;
  return std::nullopt;
}

std::optional<size_t> preprocessorOf(const Plan &plan, size_t pass) {
  return writerOf(plan, plan.jobs[pass].words.back(), pass);
}

bool needsDriver(const Plan &plan, const process::Scratch &scratch) {
  for (const auto [index, job] : llvm::enumerate(plan.jobs))
    for (const std::string &word : job.words)
      if (!job.isClang() && (scratch.holds(word) || word.ends_with(".mcin")) &&
          !llvm::is_contained(job.outputs, word) && !writerOf(plan, word, index))
        return true;
  return hasFlagStartingWith(plan.driverArguments, {"-MJ", "-gen-cdb-fragment-path"});
}

} // namespace kernlink::launcher
