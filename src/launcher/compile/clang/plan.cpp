// `clang -###` prints a banner, the driver's diagnostics, and one line for each job:
//    "/usr/bin/clang" "-cc1" "-D" "NAME=\"text\"" …
#include "launcher/compile/clang/plan.h"

#include "launcher/compile/clang/job_graph.h"
#include "launcher/compile/clang/plugins.h"
#include "support/error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace kernlink::launcher {
namespace {

using llvm::StringRef;

constexpr StringRef kCodeActions[] = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"};
constexpr StringRef kOutputFlags[] = {"-o", "--output-file", "--create", "-output="};
/// Files that each pass writes under one name, so that the last one's stays.
constexpr StringRef kSharedOutputFlags[] = {"-serialize-diagnostic-file",
                                            "-stack-usage-file",
                                            "-opt-record-file",
                                            "-split-dwarf-output",
                                            "-ftime-trace=",
                                            "-header-include-file",
                                            "-stats-file="};

/// Takes one job from the front of `text`. An argument may be empty, or hold a line break.
Words takeJobLine(StringRef &text) {
  Words words;
  while (text.consume_front(" \"")) {
    std::string &word = words.emplace_back();
    for (; !text.empty() && !text.consume_front("\""); text = text.substr(1)) {
      if (text.size() > 1)
        text.consume_front("\\");
      word.push_back(text.front());
    }
  }
  text = text.split('\n').second;
  return words;
}

bool isBanner(StringRef line) {
  return line.contains("clang version ") || line == " (in-process)" ||
         llvm::any_of(
             std::initializer_list<StringRef>{
                 "Target: ", "Thread model: ", "InstalledDir: ", "Build config: ",
                 "Configuration file: ", "System configuration file directory: ",
                 "User configuration file directory: "},
             [&](StringRef start) { return line.starts_with(start); });
}

void addConfigurationFile(StringRef path, Words &arguments) {
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::tokenizeConfigFile);
  llvm::SmallVector<const char *> words;
  llvm::consumeError(context.readConfigFile(path, words));
  arguments.insert(arguments.end(), words.begin(), words.end());
}

/// Clang reads a target and a mode from its own name, as in x86_64-linux-gnu-clang++.
void addArgumentsImpliedBy(StringRef program, Words &arguments) {
  if (const auto [target, rest] = program.split("-clang"); target != program)
    arguments.insert(arguments.end(), {"-target", target.str()});
  if (program.contains("++"))
    arguments.emplace_back("--driver-mode=g++");
}

/// Fills in the jobs and the driver's output. Returns the line with Clang's version, if it is
/// Clang.
std::string readListing(StringRef text, Plan &plan) {
  std::string version;
  while (!text.empty()) {
    if (text.starts_with(" \"")) {
      plan.jobs.push_back({takeJobLine(text)});
      continue;
    }
    StringRef line;
    std::tie(line, text) = text.split('\n');
    if (plan.isVerbose || !isBanner(line))
      plan.driverOutput += (line + "\n").str();
    if (version.empty() && line.contains("clang version "))
      version = line;
    if (line.consume_front("Configuration file: "))
      addConfigurationFile(line, plan.driverArguments);
  }
  return version;
}

/// Undoes what asking with -###, and through a file instead of the terminal, did to a job.
void restoreJob(Job &job, bool addColor) {
  if (!job.isClang())
    return;
  for (const StringRef flag : {"-dwarf-debug-flags", "-record-command-line"}) {
    std::string recorded = valueOf(job.words, flag).str();
    if (const size_t added = recorded.rfind(" -###"); added != std::string::npos)
      replaceValue(job.words, flag, recorded.erase(added, strlen(" -###")));
  }
  if (addColor)
    job.words.insert(job.words.begin() + 2, "-fcolor-diagnostics");
}

bool wouldUseColor(const Words &arguments) {
  const StringRef when = valueOf(arguments, "-fdiagnostics-color=");
  return llvm::sys::Process::StandardErrHasColors() && !getenv("NO_COLOR") && when != "never" &&
         !hasFlag(arguments, {"-fno-color-diagnostics", "-fno-diagnostics-color"});
}

void linkJobs(std::vector<Job> &jobs) {
  for (size_t i = 0; i < jobs.size(); ++i) {
    Job &job = jobs[i];
    for (const StringRef flag : kOutputFlags)
      if (const StringRef path = valueOf(job.words, flag); !path.empty())
        job.outputs.push_back(path.str());
    const auto isNamed = [&](const std::string &path) {
      return llvm::any_of(job.words, [&](StringRef word) {
        return word == path || word.ends_with("=" + path) || word.contains("=" + path + ",");
      });
    };
    for (size_t earlier = 0; earlier < i; ++earlier) {
      const auto isShared = [&](StringRef flag) {
        const StringRef path = valueOf(job.words, flag);
        return !path.empty() && jobs[earlier].isDevice() &&
               path == valueOf(jobs[earlier].words, flag);
      };
      // A job that we know nothing about waits for all before it.
      if (job.outputs.empty() || llvm::any_of(jobs[earlier].outputs, isNamed) ||
          llvm::any_of(kSharedOutputFlags, isShared))
        job.after.push_back(earlier);
    }
  }
}

llvm::Expected<std::vector<Unit>> findUnits(const Plan &plan) {
  const std::vector<Job> &jobs = plan.jobs;
  llvm::MapVector<StringRef, std::vector<size_t>> passesBySource;
  for (const auto [index, job] : llvm::enumerate(jobs))
    if (job.compilesGpuSource())
      passesBySource[jobs[preprocessorOf(plan, index).value_or(index)].words.back()].push_back(
          index);

  std::vector<Unit> units;
  for (const auto &[source, passes] : passesBySource) {
    Unit unit{source.str()};
    for (const size_t pass : passes) {
      if (jobs[pass].isDevice())
        unit.devices.push_back(pass);
      else
        unit.host = pass;
    }
    if (unit.devices.empty() || unit.devices.size() == passes.size())
      return fail("only the {0} side of {1} is compiled", unit.devices.empty() ? "host" : "device",
                  source);
    if (unit.devices.size() + 1 != passes.size())
      return fail("{0} is compiled twice", source);
    if (!llvm::sys::fs::is_regular_file(source))
      return fail("the source '{0}' is not a regular file", source);
    units.push_back(std::move(unit));
  }
  return units;
}

} // namespace

bool Job::readsGpuSource() const {
  return isClang() && (language().starts_with("cuda") || language().starts_with("hip"));
}

bool Job::compilesGpuSource() const { return readsGpuSource() && hasFlag(words, kCodeActions); }

Words Job::withoutPlugin() const {
  Words listed = words;
  if (readsGpuSource())
    listed.erase(listed.end() - 3, listed.end() - 1);
  return listed;
}

Words Job::withAction(StringRef action, StringRef output) const {
  Words changed = words;
  llvm::erase_if(changed,
                 [](StringRef word) { return word == "-E" || is_contained(kCodeActions, word); });
  changed.insert(changed.begin() + 2, action.str());
  replaceValue(changed, "-o", output);
  for (const StringRef flag : kSharedOutputFlags)
    removeWithValue(changed, flag);
  return changed;
}

llvm::Expected<Plan> makePlan(const Words &command, process::Supervisor &supervisor,
                              const process::Scratch &scratch) {
  const Words arguments = expandResponseFiles(command);
  Words query = llvm::is_contained(arguments, "--") ? arguments : command;
  query.insert(llvm::find(query, "--"), "-###");
  KL_TRY(const process::Outcome listing, supervisor.run({query, {"TMPDIR=" + scratch.path()}}));

  Plan plan;
  plan.isVerbose = hasFlag(arguments, {"-v", "--verbose"});
  const std::string version = readListing(listing.err, plan);
  const bool cannotRun = listing.status == 126 || listing.status == 127;
  if (cannotRun || (!version.empty() && listing.status != 0))
    return Plan();
  if (version.empty())
    return fail("{0} does not say which Clang it is", command.front());
  addArgumentsImpliedBy(llvm::sys::path::filename(command.front()), plan.driverArguments);
  llvm::append_range(plan.driverArguments, llvm::drop_begin(arguments));

  const bool addColor = wouldUseColor(plan.driverArguments);
  for (Job &job : plan.jobs)
    restoreJob(job, addColor);
  linkJobs(plan.jobs);
  KL_TRY(plan.units, findUnits(plan));
  if (plan.units.empty())
    return plan;
  KL_TRY(const std::string plugin, findPlugin(command.front(), version));
  for (Job &job : plan.jobs)
    if (job.readsGpuSource())
      job.words.insert(job.words.end() - 1, {"-load", plugin});
  return plan;
}

} // namespace kernlink::launcher
