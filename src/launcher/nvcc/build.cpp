// Runs nvcc's steps in its place, each as soon as its inputs are there:
//
//   preprocess → cudafe++ ──────────────────────┬→ host compile ┐
//   preprocess → cicc → ptxas → fatbinary ──────┤               ├→ verdict → link, if any
//                  └────────────────────────────┴→ the probes ──┘
//
// By nvcc's listing, cicc waits for cudafe++, which makes up the ID in the names of internal
// symbols. Left to itself, cicc nearly always makes up the same one. So it starts early with its
// own, and runs again if the two turn out to differ.
#include "launcher/nvcc/build.h"

#include "launcher/nvcc/comparison.h"
#include "process/scheduler.h"
#include "record/note.h"
#include "record/summary.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

#include <deque>

namespace kernlink::nvcc {
namespace {

using process::Command;
using process::Outcome;
using process::Task;

Command withEnvironment(const Listing &listing, Words words, const process::Scratch &scratch) {
  Command command = scratch.command(std::move(words));
  llvm::append_range(command.environment, listing.environment);
  return command;
}

Outcome failureOf(llvm::Error error) {
  return {.status = 1,
          .err = format("kernlink-cc: error: {0}\n", printable(llvm::toString(std::move(error))))};
}

class Build {
public:
  Build(const Listing &listing, const BuildOptions &options, process::Supervisor &supervisor,
        process::Scratch &scratch)
      : listing(listing), steps(listing.steps), options(options), supervisor(supervisor),
        scratch(scratch), slots(options.jobs), outcomes(steps.size()), taskOf(steps.size()) {}

  llvm::Expected<Result> run() {
    size_t next = 0;
    for (const Unit &unit : listing.units) {
      for (; next < unit.compile; ++next)
        addStep(next, &unit);
      addProbes(unit);
      addStep(next++, &unit);
    }
    Result result;
    llvm::Error error = process::runTasks(tasks, supervisor, slots).takeError();
    for (size_t unit = 0; unit < listing.units.size(); ++unit)
      judge(unit, result);
    for (; !error && next < steps.size() && hasSucceededBefore(next); ++next) {
      tasks.clear();
      addStep(next, nullptr);
      error = process::runTasks(tasks, supervisor, slots).takeError();
    }
    // An old output must not pass for the result of a compile that failed.
    if (!hasSucceeded(steps.size() - 1))
      process::removeOutput(steps.back().output);
    if (error)
      return error;
    result.outcome = report();
    return result;
  }

private:
  bool hasSucceeded(size_t step) const { return outcomes[step] && outcomes[step]->status == 0; }

  bool hasSucceededBefore(size_t end) const {
    return llvm::all_of(llvm::seq(end), [&](size_t step) { return hasSucceeded(step); });
  }

  Command throughShell(const std::string &line) const {
    return shellCommand(listing, line, scratch);
  }

  /// A step without a unit runs alone, after the verdict.
  void addStep(size_t index, const Unit *unit) {
    const Step &step = steps[index];
    Task task{.after = {}, .isLong = step.kind != Step::WriteRule, .next = {}};
    for (const size_t earlier : unit ? step.after : std::vector<size_t>())
      task.after.push_back(taskOf[earlier]);
    std::string ownId;
    if (unit && index > unit->idWriter && llvm::StringRef(step.line).contains(idArgument(step))) {
      ownId = scratch.newPath(".module_id");
      addEarlyStart(index, *unit, task, ownId);
      task.after = {tasks.size() - 1, taskOf[unit->idWriter]};
    }
    task.next = [=, this](Outcome *previous) -> std::optional<Command> {
      const Step &step = steps[index];
      if (previous) {
        outcomes[index] = *previous;
      } else if (step.kind == Step::WriteRule) {
        outcomes[index] = writeRule(step, *unit);
      } else if (step.kind == Step::Remove) {
        process::removeOutput(step.output);
        outcomes[index].emplace();
      } else if (!outcomes[index] || readFileOrNothing(ownId) != moduleIdOf(*unit)) {
        outcomes[index].reset();
        return throughShell(step.line);
      }
      return std::nullopt;
    };
    taskOf[index] = tasks.size();
    tasks.push_back(std::move(task));
  }

  std::string moduleIdOf(const Unit &unit) const {
    return readFileOrNothing(steps[unit.idWriter].moduleIdFile());
  }

  static std::string idArgument(const Step &step) {
    return format("--module_id_file_name \"{0}\"", step.moduleIdFile());
  }

  void addEarlyStart(size_t index, const Unit &unit, Task task, const std::string &ownId) {
    task.next = [=, this](Outcome *previous) -> std::optional<Command> {
      if (previous)
        outcomes[index] = *previous;
      if (previous || outcomes[unit.idWriter])
        return std::nullopt;
      const auto [before, after] =
          llvm::StringRef(steps[index].line).split(idArgument(steps[index]));
      return throughShell(format("{0}--gen_module_id_file --module_id_file_name {1}{2}", before,
                                 shellLine({ownId}), after));
    };
    task.isObsolete = [=, this] {
      if (!hasSucceeded(unit.idWriter))
        return false;
      // For a file that defines nothing with external linkage, an ID ends in the process's number.
      const std::string id = moduleIdOf(unit);
      const std::string own = readFileOrNothing(ownId);
      return own.empty() ? llvm::Regex("_[0-9a-f]{8}_[0-9]{1,7}$").match(id) : own != id;
    };
    tasks.push_back(std::move(task));
  }

  Outcome writeRule(const Step &step, const Unit &unit) {
    const auto sides = llvm::map_to_vector(step.after, [&](size_t preprocess) {
      return &std::as_const(texts.at(steps[preprocess].output));
    });
    const std::string rule = makeRule(sides, steps[unit.compile].output, options.rule);
    if (llvm::Error error = writeFiles({{step.output, rule}}))
      return failureOf(std::move(error));
    return {};
  }

  /// A probe that fails does not fail the compile.
  void addProbe(std::vector<size_t> after, bool isLong,
                const std::function<std::optional<Words>(const Outcome *)> &next) {
    tasks.push_back({std::move(after), isLong, [=, this](Outcome *previous) {
                       std::optional<Words> words = next(previous);
                       if (previous)
                         *previous = {};
                       return words ? std::optional(withEnvironment(listing, *words, scratch))
                                    : std::nullopt;
                     }});
  }

  void addProbes(const Unit &unit) {
    Comparison &comparison = comparisons.emplace_back(listing, unit, texts, scratch);
    addProbe({taskOf[unit.frontEnd], taskOf[unit.stubWriter]}, /*isLong=*/true,
             [&comparison](const Outcome *previous) { return comparison.probeHost(previous); });
    for (size_t i = 0; i < unit.devices.size(); ++i)
      addProbe({taskOf[unit.devices[i]]}, /*isLong=*/false,
               [&comparison, i](const Outcome *previous) {
                 return comparison.probeDevice(i, previous);
               });
  }

  void judge(size_t index, Result &result) {
    const Unit &unit = listing.units[index];
    Comparison &comparison = comparisons[index];
    std::optional<Outcome> &compiled = outcomes[unit.compile];
    const bool canJudge = compiled && comparison.isReady() && !supervisor.interruption();
    const auto runProbe = [&](const Words &words) {
      return llvm::expectedToOptional(supervisor.run(withEnvironment(listing, words, scratch)))
          .value_or(Outcome{1});
    };
    if (std::optional<Sides> sides = canJudge ? comparison.finish(runProbe) : std::nullopt) {
      const bool agree = addVerdict(*sides, *compiled);
      if (options.writesRecord && compiled->status == 0)
        if (llvm::Error error =
                addRecord(unit, *sides, agree && comparison.whyUnverified().empty()))
          *compiled = failureOf(std::move(error));
      result.sources.emplace_back(std::move(*sides)).unit = index;
    }
    if (result.whyUnverified.empty())
      result.whyUnverified = comparison.whyUnverified();
    if (!canJudge || !hasSucceeded(unit.compile))
      process::removeOutput(steps[unit.compile].output);
  }

  /// Gives whether the sides agree.
  bool addVerdict(const Sides &sides, Outcome &compiled) const {
    std::vector<compare::DeviceSide> devices;
    devices.reserve(sides.devices.size());
    for (const Sides::Device &device : sides.devices)
      devices.push_back({device.target, device.manifest});
    const compare::Verdict verdict =
        compare::reachVerdict(sides.host, devices, "a compile with nvcc", options.policy,
                              {.hasColor = llvm::sys::Process::StandardErrHasColors()});
    // A mismatch can also make nvcc's stubs fail to compile, with errors that say less.
    if (verdict.rejects && compiled.status != 0)
      compiled.err.clear();
    compiled.err += verdict.text;
    if (verdict.rejects)
      compiled.status = 1;
    return !verdict.hasFaults;
  }

  llvm::Error addRecord(const Unit &unit, const Sides &sides, bool isVerified) {
    const Step &compile = steps[unit.compile];
    const Words &frontEnd = steps[unit.frontEnd].words;
    record::Record made{llvm::sys::path::filename(valueOf(frontEnd, "--orig_src_file_name")).str(),
                        isVerified, hasFlag(frontEnd, {"--device-c"}), sides.registrations};
    record::addEntries({&sides.host}, made);
    KL_TRY(const std::string note, record::noteOf(made));
    if (!hasFlagStartingWith(expandResponseFiles(compile.words), {"-flto"}))
      return record::addNote(compile.output, note);
    // A link-time optimizer keeps only what the compiler itself wrote.
    const std::string header = scratch.newPath(".h");
    KL_CHECK(writeFiles({{header, format("__asm__(R\"({0})\");\n", record::assemblyFor(note))}}));
    KL_TRY(const Outcome outcome, supervisor.run(throughShell(
                                      compile.line + " " + shellLine({"-w", "-include", header}))));
    return outcome.status == 0 ? llvm::Error::success()
                               : fail("cannot add the link record: {0}", outcome.err);
  }

  /// What the steps printed, in nvcc's order, and the exit status.
  Outcome report() {
    if (const int signal = supervisor.interruption())
      return {128 + signal, true};
    Outcome all{.status = hasSucceededBefore(steps.size()) ? 0 : 1, .err = listing.notices};
    for (const std::string &setting : options.isVerbose ? listing.environment : Words())
      all.err += format("#$ {0}\n", setting);
    for (const auto [step, outcome] : llvm::zip(steps, outcomes)) {
      if (!outcome)
        continue;
      if (options.isVerbose)
        all.err += format("#$ {0}\n", step.line);
      all.out += outcome->out;
      all.err += outcome->err;
      if (outcome->wasKilled)
        all.err += format("kernlink-cc: error: {0} died of signal {1}\n",
                          llvm::sys::path::filename(step.words.front()), outcome->status - 128);
      if (outcome->status != 0) {
        all.status = outcome->status;
        break;
      }
    }
    return all;
  }

  const Listing &listing;
  const std::vector<Step> &steps;
  const BuildOptions &options;
  process::Supervisor &supervisor;
  process::Scratch &scratch;
  process::Slots slots;

  PreprocessedFiles texts;
  std::deque<Comparison> comparisons;
  std::vector<Task> tasks;
  /// By step.
  std::vector<std::optional<Outcome>> outcomes;
  std::vector<size_t> taskOf;
};

} // namespace

llvm::Expected<Listing> listSteps(Words command, process::Supervisor &supervisor,
                                  const process::Scratch &scratch) {
  command.insert(command.begin() + 1, "--dryrun");
  KL_TRY(const Outcome listed, supervisor.run(scratch.command(command)));
  if (listed.status != 0)
    return fail("{0}", llvm::StringRef(listed.err).trim());
  return parseListing(listed.err);
}

Command shellCommand(const Listing &listing, const std::string &line,
                     const process::Scratch &scratch) {
  return withEnvironment(listing, {"/bin/sh", "-c", "exec " + line}, scratch);
}

llvm::Expected<Result> runSteps(const Listing &listing, const BuildOptions &options,
                                process::Supervisor &supervisor, process::Scratch &scratch) {
  return Build(listing, options, supervisor, scratch).run();
}

} // namespace kernlink::nvcc
