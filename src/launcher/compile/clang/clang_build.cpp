// Runs Clang's jobs in place of its driver. No pass ever waits for another:
//   1. All passes run side by side, the host's on a placeholder image and into a private file.
//   2. Their manifests are compared.
//   3. A device pass that needs repairs, which is rare, runs again.
//   4. The image and the link record go into the host's object, which only now reaches its path.
//   5. The jobs that read the host's output, such as the linker, run in their usual order.
#include "launcher/compile/clang/clang_build.h"

#include "launcher/compare/verdict.h"
#include "launcher/compile/clang/dependency_file.h"
#include "launcher/compile/clang/job_graph.h"
#include "launcher/compile/clang/pass.h"
#include "launcher/compile/clang/splice.h"
#include "launcher/compile/link_check.h"
#include "launcher/compile/messages.h"
#include "launcher/compile/output_watch.h"
#include "process/scheduler.h"
#include "record/note.h"
#include "record/summary.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kernlink::launcher {
namespace {

constexpr llvm::StringRef kImageFlags[] = {"-fcuda-include-gpubinary", "-fembed-offload-object="};

/// A unit, and what is held back from its host pass.
struct UnitBuild : Unit {
  /// The jobs whose manifests are compared: the host's, then each device's.
  std::vector<size_t> witnesses = {};
  /// Every job that must succeed before the unit can be verified.
  JobSet jobs = {};
  /// The flag whose value is the placeholder; empty if the host pass has the real image.
  llvm::StringRef imageFlag = {};
  /// The private file for the host's output, and for each job's Make rule.
  std::string heldOutput = {};
  std::vector<std::pair<size_t, std::string>> heldRules = {};
  std::string dependencyFile = {};
  /// The link record. Empty if there is to be none.
  std::string note = {};
};

/// Other outputs than plain objects have no section to replace, and sanitizers pad the image.
bool canSplice(const Job &host) {
  return hasFlag(host.words, {"-emit-obj"}) &&
         !hasFlagStartingWith(
             host.words, {"-flto", "-fembed-bitcode", "-fpass-plugin", "-fsanitize=", "-fthinlto"});
}

bool writesIr(const Job &host) {
  return hasFlag(host.words, {"-emit-llvm-bc", "-ffat-lto-objects"});
}

/// With neither member, the compiler's own driver is to run the command, and nothing is amiss.
struct Attempt {
  std::optional<int> status = {};
  std::string whyUnverified = {};
};

class ClangBuild {
public:
  ClangBuild(const Words &command, const Options &options, Plan plan,
             process::Supervisor &supervisor, process::Scratch &scratch, process::Slots &slots)
      : command(command), options(options), plan(std::move(plan)), supervisor(supervisor),
        scratch(scratch), slots(slots), placeholderPath(scratch.newPath(".placeholder")),
        placeholder("kernlink placeholder " + placeholderPath) {}

  llvm::Expected<Attempt> run() {
    prepare();
    llvm::scope_exit cleanUp([&] { removeUnfinishedOutputs(); });
    KL_CHECK(writeFiles({{placeholderPath, placeholder}}));
    KL_CHECK(runJobs(jobsBeforeVerdict()));
    if (const std::optional<std::string> reason = whyUnverifiable())
      return Attempt{.whyUnverified = *reason};
    KL_CHECK(verifyAndRepair());
    if (driverMustRun && !firstFailure() && !supervisor.interruption()) {
      llvm::errs() << llvm::join(llvm::make_second_range(verdicts), "");
      cleanUp.release();
      KL_TRY(const int status, runDriver());
      return Attempt{status};
    }
    for (UnitBuild &unit : units)
      if (!driverMustRun && isReady(unit))
        KL_CHECK(deliver(unit));
    KL_CHECK(runRemainingJobs());
    if (cache)
      cache->trim();
    return Attempt{report()};
  }

  std::string allErrors() const {
    std::string text;
    for (const std::optional<process::Outcome> &outcome : outcomes)
      text += outcome ? outcome->err : "";
    return text;
  }

private:
  void prepare() {
    driverMustRun = needsDriver(plan, scratch);
    if (options.useCache || !options.cacheFolder.empty()) {
      if (llvm::Error error = HeaderCache::open(options).moveInto(cache))
        llvm::errs() << "kernlink-cc: warning: the header cache is off: "
                     << printable(llvm::toString(std::move(error))) << '\n';
    }
    jobs = plan.jobs;
    for (const Unit &unit : plan.units)
      units.push_back(prepareUnit(unit));
    outcomes.resize(jobs.size());
    for (const Job &job : jobs)
      for (const std::string &output : job.outputs)
        if (scratch.holds(output))
          std::ignore = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(output));
  }

  UnitBuild prepareUnit(const Unit &planned) {
    UnitBuild unit{planned};
    const manifest::Request request{.source = unit.source,
                                    .driverArguments = plan.driverArguments,
                                    .dumpFolder = valueOf(jobs[unit.host].words, "-dumpdir").str()};
    std::vector<size_t> compiles = unit.devices;
    compiles.insert(compiles.begin(), unit.host);
    for (const size_t index : compiles)
      unit.jobs.merge(withInputs(plan, index));
    holdBack(unit);
    holdBackRules(unit);
    for (const size_t index : compiles) {
      passes.try_emplace(index, jobs[index], request, scratch, cache ? &*cache : nullptr);
      unit.witnesses.push_back(index);
      // Preprocessed text no longer shows which macro expansion a lambda came from.
      if (const std::optional<size_t> preprocessor = preprocessorOf(plan, index)) {
        unit.witnesses.back() = jobs.size();
        unit.jobs.insert(jobs.size());
        jobs.push_back(observerOf(jobs[*preprocessor], scratch));
        passes.try_emplace(jobs.size() - 1, jobs.back(), request, scratch, nullptr);
      }
    }
    return unit;
  }

  /// Redirects the host's output to a private file, and frees the host pass from the device's.
  void holdBack(UnitBuild &unit) {
    Job &host = jobs[unit.host];
    unit.heldOutput = scratch.newPath(".host");
    replaceValue(host.words, "-o", unit.heldOutput);
    for (const llvm::StringRef flag : kImageFlags) {
      const std::optional<size_t> writer = writerOf(plan, valueOf(host.words, flag), unit.host);
      if (writer && canSplice(host) && unit.imageFlag.empty()) {
        unit.imageFlag = flag;
        replaceValue(host.words, flag, placeholderPath);
        llvm::erase(host.after, *writer);
      }
    }
  }

  /// Has every job that preprocesses write its own Make rule. For HIP, Clang asks only the host's.
  void holdBackRules(UnitBuild &unit) {
    const size_t hostReader = preprocessorOf(plan, unit.host).value_or(unit.host);
    const Words &host = plan.jobs[hostReader].words;
    unit.dependencyFile = valueOf(host, "-dependency-file");
    if (unit.dependencyFile.empty())
      return;
    std::vector<size_t> readers = {hostReader};
    for (const size_t device : unit.devices)
      readers.push_back(preprocessorOf(plan, device).value_or(device));
    for (const size_t index : readers) {
      Words &words = jobs[index].words;
      if (!hasFlag(words, {"-dependency-file"})) {
        words.insert(words.begin() + 2, {"-dependency-file", "", "-MT", "device"});
        if (hasFlag(host, {"-sys-header-deps"}))
          words.insert(words.begin() + 2, "-sys-header-deps");
      }
      unit.heldRules.emplace_back(index, scratch.newPath(".d"));
      replaceValue(words, "-dependency-file", unit.heldRules.back().second);
    }
  }

  /// The units' jobs, and those of any plain C++ sources.
  JobSet jobsBeforeVerdict() const {
    JobSet set;
    for (const UnitBuild &unit : units)
      set.insert(unit.jobs.begin(), unit.jobs.end());
    for (const auto [index, job] : llvm::enumerate(jobs))
      if (!driverMustRun && job.isClang() && job.after.empty())
        set.insert(index);
    return set;
  }

  llvm::Error runJobs(const JobSet &set) {
    std::vector<process::Task> tasks;
    std::map<size_t, size_t> taskOf;
    for (const size_t index : set) {
      taskOf[index] = tasks.size();
      process::Task &task = tasks.emplace_back();
      for (const size_t earlier : jobs[index].after)
        if (set.contains(earlier))
          task.after.push_back(taskOf[earlier]);
      task.isLong = jobs[index].isClang();
      task.next = [this, index](process::Outcome *previous) -> std::optional<process::Command> {
        if (const auto pass = passes.find(index); pass != passes.end())
          return pass->second.next(previous);
        return previous ? std::nullopt : std::optional(scratch.command(jobs[index].words));
      };
    }
    KL_TRY(auto results, process::runTasks(tasks, supervisor, slots));
    for (const size_t index : set)
      outcomes[index] = std::move(results[taskOf[index]]);
    return llvm::Error::success();
  }

  bool succeeded(size_t index) const { return outcomes[index] && outcomes[index]->status == 0; }

  std::optional<size_t> firstFailure() const {
    for (const auto [index, outcome] : llvm::enumerate(outcomes))
      if (outcome && outcome->status != 0)
        return index;
    return std::nullopt;
  }

  /// As with the compiler alone, the sources before one that fails are still compiled.
  bool isReady(const UnitBuild &unit) {
    return !supervisor.interruption() && unit.host < firstFailure().value_or(SIZE_MAX) &&
           llvm::all_of(unit.jobs, [&](size_t index) { return succeeded(index); });
  }

  std::optional<std::string> whyUnverifiable() const {
    for (const auto &[index, pass] : passes) {
      const std::string failedToLoad = "unable to load plugin '" + pass.job.plugin().str();
      if (outcomes[index] && llvm::StringRef(outcomes[index]->err).contains(failedToLoad))
        return format("{0} cannot load {1}; {2}", command.front(), pass.job.plugin(),
                      adviceToBuildPlugin(command.front()));
      if (succeeded(index) && !pass.answer)
        return "the compiler is in a mode that the plugin does not know";
      if (succeeded(index) && pass.answer->isIncomplete)
        return format("{0} has a kernel or variable whose registration the plugin cannot trace",
                      pass.request.source);
    }
    return std::nullopt;
  }

  llvm::Error verifyAndRepair() {
    JobSet repaired;
    for (UnitBuild &unit : units) {
      if (!isReady(unit))
        continue;
      const compare::Verdict verdict = judge(unit);
      verdicts[unit.host] = verdict.text;
      if (verdict.rejects) {
        outcomes[unit.host]->status = 1;
        continue;
      }
      if (!options.omitsRecord) {
        KL_TRY(unit.note, record::noteOf(recordOf(unit, !verdict.hasFaults)));
      }
      if (options.printRepairs && !driverMustRun && passes.at(unit.host).answer->registersEarlier)
        verdicts[unit.host] += format("{0}: remark: repaired: its kernels are registered before "
                                      "its static initializers run\n",
                                      printable(unit.source));
      JobSet stale;
      for (const auto [device, repairs] : llvm::zip(unit.devices, verdict.repairs)) {
        passes.at(device).request.repairs = repairs;
        if (!repairs.empty())
          stale.insert(device);
      }
      for (const size_t index : withDependents(jobs, stale))
        if (unit.jobs.contains(index))
          repaired.insert(index);
    }
    KL_CHECK(runJobs(repaired));
    for (const auto &[index, pass] : passes)
      if (succeeded(index) && !madeRepairs(pass))
        return fail("the repair of {0} for {1} did not take effect", pass.request.source,
                    pass.job.target());
    return llvm::Error::success();
  }

  static bool madeRepairs(const Pass &pass) {
    return pass.answer && llvm::all_of(pass.request.repairs, [&](const manifest::Repair &repair) {
             const auto &entities = pass.answer->entities;
             const auto found = std::ranges::find(entities, repair.to, &manifest::Entity::symbol);
             return found != entities.end() && found->isUsedByHost;
           });
  }

  compare::Verdict judge(const UnitBuild &unit) const {
    const Words &host = jobs[unit.host].words;
    std::vector<compare::DeviceSide> devices;
    for (const size_t witness : llvm::drop_begin(unit.witnesses))
      devices.push_back({jobs[witness].target(), *passes.at(witness).answer});
    const char *obstacle = driverMustRun ? "a compile that Clang's driver must run" : nullptr;
    return compare::reachVerdict(
        *passes.at(unit.witnesses.front()).answer, devices, obstacle,
        {options.printRepairs, options.warnOnly, options.rejectsAnyPointee,
         hasFlag(host, {"-fgpu-rdc"})},
        {hasFlag(host, {"-fcolor-diagnostics"}), !hasFlag(host, {"-fno-caret-diagnostics"})});
  }

  record::Record recordOf(const UnitBuild &unit, bool isVerified) const {
    std::vector<const manifest::Manifest *> sides;
    sides.reserve(unit.witnesses.size());
    for (const size_t witness : unit.witnesses)
      sides.push_back(&*passes.at(witness).answer);
    record::Record made{llvm::sys::path::filename(unit.source).str(), isVerified,
                        hasFlag(jobs[unit.host].words, {"-fgpu-rdc"}),
                        sides.front()->entities.size()};
    record::addEntries(sides, made);
    return made;
  }

  /// The driver's objects get their records afterwards. If it links, they are one more input.
  llvm::Expected<int> runDriver() {
    Words words = command;
    const bool links = mayLink(expandResponseFiles(command)) && !hasFlag(command, {"--"});
    if (links && !options.omitsRecord) {
      std::string text = ".section .note.GNU-stack,\"\",%progbits\n";
      for (const UnitBuild &unit : units)
        text += record::assemblyFor(unit.note);
      words.insert(words.end(), {"-x", "assembler", scratch.newPath(".s")});
      KL_CHECK(writeFiles({{words.back(), text}}));
    }
    KL_TRY(const int status, runInView({words}, supervisor));
    for (const UnitBuild &unit : units)
      if (status == 0 && !links && !options.omitsRecord)
        KL_CHECK(record::addNote(plan.jobs[unit.host].outputs.front(), unit.note));
    return status;
  }

  /// The host's output with the real image and the record in it; nothing if a further pass failed.
  llvm::Expected<std::optional<std::string>> finishedOutput(const UnitBuild &unit) {
    // Only the compiler can add to its IR.
    const bool isCompiledAgain = !unit.note.empty() && writesIr(jobs[unit.host]);
    if (isCompiledAgain) {
      passes.at(unit.host).request.assembly = record::assemblyFor(unit.note);
      KL_CHECK(runJobs({unit.host}));
      if (!succeeded(unit.host))
        return std::nullopt;
    }
    KL_TRY(std::optional<std::string> output, outputWithImage(unit));
    if (!output || isCompiledAgain || unit.note.empty())
      return output;
    return record::withNote(*output, unit.note).value_or(*output);
  }

  llvm::Expected<std::optional<std::string>> outputWithImage(const UnitBuild &unit) {
    KL_TRY(std::string output, readFile(unit.heldOutput));
    if (unit.imageFlag.empty())
      return output;
    const llvm::StringRef imagePath = valueOf(plan.jobs[unit.host].words, unit.imageFlag);
    KL_TRY(const std::string image, readFile(imagePath));
    if (image.empty())
      return fail("the device image of {0} is empty", unit.source);
    if (std::optional<std::string> spliced = spliceImage(output, placeholder, image))
      return spliced;
    replaceValue(passes.at(unit.host).job.words, unit.imageFlag, imagePath);
    KL_CHECK(runJobs({unit.host}));
    if (!succeeded(unit.host))
      return std::nullopt;
    return readFile(unit.heldOutput);
  }

  llvm::Expected<std::string> mergedRules(const UnitBuild &unit) const {
    std::vector<std::string> rules;
    for (const auto &[index, path] : unit.heldRules) {
      KL_TRY(rules.emplace_back(), readFile(path));
      if (const auto pass = passes.find(index); pass != passes.end())
        rules.push_back(pass->second.headerDependencies);
    }
    return mergeDependencyFiles(rules, hasFlag(jobs[unit.heldRules.front().first].words, {"-MP"}));
  }

  llvm::Error deliver(const UnitBuild &unit) {
    KL_TRY(const std::optional<std::string> output, finishedOutput(unit));
    if (!output)
      return llvm::Error::success();
    std::vector<OutputFile> files = {{plan.jobs[unit.host].outputs.front(), *output}};
    std::string rules;
    if (!unit.heldRules.empty()) {
      KL_TRY(rules, mergedRules(unit));
      files.push_back({unit.dependencyFile, rules});
    }
    const auto isStandardOutput = [](const OutputFile &file) { return file.path == "-"; };
    for (const OutputFile &file : llvm::make_filter_range(files, isStandardOutput))
      outcomes[unit.host]->out += file.contents;
    llvm::erase_if(files, isStandardOutput);
    KL_CHECK(writeFiles(files));
    delivered.insert(unit.host);
    return llvm::Error::success();
  }

  bool isFinished(size_t index) const {
    const bool isHost = std::ranges::find(units, index, &Unit::host) != units.end();
    return isHost ? delivered.contains(index) : succeeded(index);
  }

  llvm::Error runRemainingJobs() {
    const JobSet early = jobsBeforeVerdict();
    for (size_t index = 0; index < firstFailure().value_or(jobs.size()); ++index)
      if (!driverMustRun && !early.contains(index) &&
          llvm::all_of(jobs[index].after, [&](size_t earlier) { return isFinished(earlier); }))
        KL_CHECK(runJobs({index}));
    return llvm::Error::success();
  }

  /// An old object must not pass for the result of a compile that failed.
  void removeUnfinishedOutputs() const {
    for (const auto [index, job] : llvm::enumerate(plan.jobs)) {
      const bool isIntermediate = llvm::any_of(
          plan.jobs, [&](const Job &later) { return llvm::is_contained(later.after, index); });
      if (!isIntermediate && !isFinished(index))
        llvm::for_each(job.outputs, process::removeOutput);
    }
  }

  /// Prints what the jobs printed, in their order, and returns the exit status.
  int report() {
    if (const int signal = supervisor.interruption())
      return 128 + signal;
    llvm::errs() << plan.driverOutput;
    for (const auto [index, job] : llvm::enumerate(jobs)) {
      const std::optional<process::Outcome> &outcome = outcomes[index];
      const bool isObserver = index >= plan.jobs.size();
      if (!outcome || (isObserver && outcome->status == 0))
        continue;
      if (plan.isVerbose && !isObserver)
        llvm::errs() << ' ' << shellLine(plan.jobs[index].withoutPlugin()) << '\n';
      llvm::outs() << outcome->out;
      llvm::outs().flush();
      llvm::errs() << outcome->err << verdicts[index];
      if (outcome->status != 0) {
        llvm::errs() << describeFailure(command.front(), job, *outcome);
        return outcome->status;
      }
    }
    return 0;
  }

  const Words &command;
  const Options &options;
  const Plan plan;
  process::Supervisor &supervisor;
  process::Scratch &scratch;
  process::Slots &slots;
  const std::string placeholderPath;
  const std::string placeholder;
  std::optional<HeaderCache> cache;
  /// We only verify, and the compiler's own driver then builds.
  bool driverMustRun = false;

  /// The plan's jobs as we run them, followed by any observers.
  std::vector<Job> jobs;
  std::vector<std::optional<process::Outcome>> outcomes;
  std::map<size_t, Pass> passes;
  std::vector<UnitBuild> units;
  /// By host job: our diagnostics, and whether its output is in place.
  std::map<size_t, std::string> verdicts;
  JobSet delivered;
};

llvm::Expected<Attempt> attempt(const Words &command, const Options &options) {
  process::Supervisor supervisor;
  process::Slots slots(options.jobs);
  KL_TRY(process::Scratch scratch, process::Scratch::create());
  llvm::Expected<Plan> plan = makePlan(command, supervisor, scratch);
  if (!plan)
    return Attempt{.whyUnverified = llvm::toString(plan.takeError())};
  if (plan->units.empty())
    return Attempt{};
  ClangBuild build(command, options, std::move(*plan), supervisor, scratch, slots);
  llvm::Expected<Attempt> result = build.run();
  if (result && result->status.value_or(0) == 0 && result->whyUnverified.empty())
    return result;
  const std::string error = result ? "" : llvm::toString(result.takeError());
  KL_CHECK(scratch.checkRoom(error + build.allErrors()));
  if (!error.empty())
    return fail("{0}", error);
  return result;
}

} // namespace

llvm::Expected<std::optional<int>> buildWithClang(const Words &command, const Options &options) {
  KL_TRY(const Attempt result, attempt(command, options));
  if (result.whyUnverified.empty())
    return result.status;
  process::Supervisor supervisor;
  const OutputWatch outputs(command);
  KL_TRY(const int status, runInView({command}, supervisor));
  if (status != 0)
    return status;
  return outputs.check(result.whyUnverified, options, supervisor);
}

} // namespace kernlink::launcher
