#include "reduce/reduce.h"

#include "launcher/compare/diagnostic.h"
#include "process/slots.h"
#include "reduce/command.h"
#include "reduce/nvcc.h"
#include "reduce/search.h"
#include "support/error.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/Support/FileSystem.h>

namespace kernlink::reduce {
namespace {

using process::Clock;

/// Each has its own precompiled headers, and C-Vise gains little from more.
constexpr unsigned kMaxDefaultJobs = 8;

/// Without --timeout, polishing ends after this many parses of the original.
constexpr int kPolishingParses = 8;
constexpr std::chrono::seconds kShortestPolishing(8);

std::string sizeOf(llvm::StringRef program) {
  return format("{0}, {1}", counted(program.count('\n'), "line"), byteSize(program.size()));
}

llvm::Error checkOutputIsNoInput(const std::string &output, const Subject &subject) {
  for (const std::string &input : subject.inputs)
    if (llvm::sys::fs::equivalent(input, output))
      return fail("the output {0} is one of the inputs", output);
  return llvm::Error::success();
}

/// Prints the command and the mismatch, with the positions that it has in the output file.
llvm::Error describeResult(const Subject &subject, const std::string &program,
                           const std::string &output, process::Supervisor &supervisor) {
  KL_TRY(std::optional<compare::Mismatch> mismatch, subject.probe.test(program, supervisor));
  if (!mismatch)
    return fail("{0} does not show the mismatch every time", output);
  if (mismatch->kind == compare::Mismatch::Missing)
    mismatch->notes.push_back(
        {mismatch->host.place, "the host side registers " + mismatch->host.symbol});
  const auto relocate = [&](compare::Remark &remark) {
    if (remark.place.file.starts_with(subject.probe.folder))
      remark.place.file = output;
  };
  relocate(mismatch->headline);
  llvm::for_each(mismatch->notes, relocate);

  Words command = subject.command;
  command.push_back(output);
  const char *effect = llvm::is_contained(subject.probe.knownExternals, kBrokenStubs)
                           ? "is the one for it, though nvcc's stubs may not compile"
                           : "compiles it without complaint";
  const char *origin = "";
  if (subject.isWrittenAlone)
    origin = "The class at fault was written anew from its layout, with a kernel that takes it.\n";
  else if (subject.hasStandIn)
    origin = "The kernel is a stand-in, which takes only the class that differs.\n";
  return print(format("Wrote {0}: {1}.\nThis command {2}:\n  {3}\n", printable(output),
                      sizeOf(program), effect, printable(shellLine(command))) +
               renderMismatch(*mismatch, "error", subject.target, {}) + origin);
}

llvm::Expected<int> reduceToFile(const ReduceOptions &options) {
  const Clock::time_point start = Clock::now();
  SearchLimits limits;
  limits.jobs = options.jobs ? options.jobs : std::min(process::availableCores(), kMaxDefaultJobs);
  if (options.timeoutSeconds != 0)
    limits.deadline = start + std::chrono::seconds(options.timeoutSeconds);

  llvm::SmallString<256> folder;
  KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::current_path(folder)));
  process::Supervisor supervisor;
  KL_TRY(process::Scratch scratch, process::Scratch::create());
  KL_TRY(Subject subject, findSubject(options.command, supervisor, scratch));
  // A wrapper may have moved us to another folder.
  const std::string output =
      llvm::sys::fs::equivalent(folder, ".") || options.output.starts_with("/")
          ? options.output
          : format("{0}/{1}", folder, options.output);
  KL_CHECK(checkOutputIsNoInput(output, subject));
  llvm::errs() << "Keeping this mismatch: " << printable(subject.mismatch.headline.text) << '\n';

  if (!limits.deadline)
    limits.polishUntil =
        start + std::max<Clock::duration>(kPolishingParses * subject.parseTime, kShortestPolishing);

  std::string result;
  int64_t lastShown = -1;
  const auto keep = [&](const std::string &program) {
    result = program;
    const int64_t elapsed = (Clock::now() - start) / std::chrono::seconds(1);
    if (std::exchange(lastShown, elapsed) != elapsed)
      llvm::errs() << format("{0,5} s  {1}\n", elapsed, sizeOf(program));
    return writeFiles({{output, program}});
  };
  KL_CHECK(keep(subject.probe.prelude + subject.body));
  KL_TRY(const bool isFinished, shrink(subject, limits, supervisor, keep));

  const int signal = supervisor.interruption();
  supervisor.forgetInterruption();
  if (!isFinished)
    llvm::errs() << (signal ? "Interrupted" : "Out of time") << "; keeping the smallest so far.\n";
  KL_CHECK(describeResult(subject, result, output, supervisor));
  return signal ? 128 + signal : kExitOk;
}

} // namespace

int runReduce(const ReduceOptions &options) {
  if (options.recordsCall)
    return recordCall(options.output, options.command);
  if (!options.probeFolder.empty())
    return runProbe(options.probeFolder, options.command.front());
  return exitCodeOf(reduceToFile(options));
}

} // namespace kernlink::reduce
