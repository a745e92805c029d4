#include "reduce/subject.h"

#include "launcher/compile/clang/pass.h"
#include "launcher/compile/gpu_sources.h"
#include "launcher/compile/programs.h"
#include "reduce/alone.h"
#include "reduce/command.h"
#include "reduce/merge.h"
#include "reduce/nvcc.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace kernlink::reduce {
namespace {

using launcher::Job;
using llvm::StringRef;

constexpr const char *kNoMismatch = "host and device agree, so there is no mismatch to reduce";

/// The two preprocessed texts of one source, for one target.
struct Sides {
  std::string language;
  std::string target;
  std::string host;
  std::string device;
  /// A pair of files has no mismatches until they are merged.
  Observation seen = {};
  /// Where nvcc's host compiler finds headers. Clang's jobs say so themselves.
  std::vector<std::string> searchPath = {};
  /// nvcc's command for this source alone.
  Words command = {};

  StringRef deviceMacro() const {
    return language == "cuda" ? "__CUDA_ARCH__" : "__HIP_DEVICE_COMPILE__";
  }
};

/// What a kernel needs, where HIP's headers are not at hand.
constexpr const char *kBareHip = R"(#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
)";

/// The classes to try alone, from the innermost.
constexpr size_t kMaxCulprits = 2;

/// What must be rejected matters more than what can be repaired.
const compare::Mismatch &worstOf(const std::vector<compare::Mismatch> &mismatches) {
  return *std::ranges::min_element(mismatches, {}, [](const compare::Mismatch &mismatch) {
    return std::pair(mismatch.isRepairable(), mismatch.mayBeHarmless);
  });
}

/// The command without its sources, its outputs, and the headers that preprocessing has inlined.
Words withoutFiles(Words command) {
  const std::vector<std::string> sources = launcher::gpuSources(command);
  for (const char *flag : {"-o", "-MF", "-MT", "-MQ", "-MJ", "-x", "-include", "-imacros"})
    removeWithValue(command, flag);
  llvm::erase_if(command, [&](StringRef word) {
    const bool isInput = !word.starts_with("-") &&
                         llvm::is_contained({".cpp", ".cc", ".cxx", ".c", ".o", ".a", ".so"},
                                            llvm::sys::path::extension(word));
    return isInput || llvm::is_contained(sources, word) ||
           word.ltrim('-').starts_with("save-temps") ||
           llvm::is_contained({"-c", "-S", "-MD", "-MMD", "-MP", "-xcuda", "-xhip", "--"}, word);
  });
  return command;
}

std::vector<std::string> searchPathOf(const Words &job) {
  std::vector<std::string> folders;
  for (const auto [flag, value] : llvm::zip(job, llvm::drop_begin(job)))
    if (flag == "-I" || flag == "-idirafter" || flag.ends_with("isystem"))
      folders.push_back(value);
  return folders;
}

class SubjectFinder {
public:
  SubjectFinder(process::Supervisor &supervisor, process::Scratch &scratch)
      : supervisor(supervisor), scratch(scratch) {}

  llvm::Expected<Subject> find(const Words &given) {
    KL_TRY(const Words command, compilerCommand(given, supervisor, scratch));
    isForNvcc = launcher::identify(command.front()) == launcher::Program::Nvcc;
    if (!isForNvcc && !llvm::sys::fs::exists(launcher::pluginPath()))
      return fail("reduce needs the Clang plugin, and there is none at {0}",
                  launcher::pluginPath());
    const std::vector<std::string> sources = launcher::gpuSources(command);
    if (sources.empty())
      return fail("the command names no CUDA or HIP source");
    KL_TRY(Sides sides, isForNvcc                               ? preprocessWithNvcc(command)
                        : llvm::any_of(sources, isPreprocessed) ? readPair(sources)
                                                                : preprocess(command));
    KL_TRY(Subject subject, smallestStart(sides, isForNvcc ? command : withoutFiles(command)));
    subject.inputs = sources;
    for (const StringRef text : {StringRef(sides.host), StringRef(sides.device)})
      llvm::append_range(subject.inputs, readWhole(text).files);
    subject.parseTime = parseTime;
    return subject;
  }

private:
  llvm::Expected<launcher::Plan> planFor(Words command) {
    llvm::erase_if(command,
                   [](StringRef word) { return word.ltrim('-').starts_with("save-temps"); });
    KL_TRY(launcher::Plan plan, launcher::makePlan(command, supervisor, scratch));
    if (!plan.units.empty())
      return plan;
    command.emplace_back("-fdriver-only");
    KL_TRY(const process::Outcome outcome, supervisor.run(scratch.command(command)));
    return fail("{0}", outcome.status == 0 ? "the command generates no GPU code"
                                           : firstError(outcome.err));
  }

  /// -save-temps names them NAME-host-TRIPLE.cui and NAME-cuda-TRIPLE-TARGET.cui, or .hipi.
  static llvm::Expected<Sides> readPair(const std::vector<std::string> &files) {
    const llvm::Regex deviceName("(sm_[0-9]+[a-z]?|gfx[0-9a-f]+([:@][a-z]+[-+])*)\\.(cui|hipi)$");
    Sides sides;
    std::vector<StringRef> hosts;
    for (const std::string &file : files) {
      llvm::SmallVector<StringRef> groups;
      const bool isDevice = deviceName.match(file, &groups);
      KL_CHECK(readFile(file).moveInto(isDevice ? sides.device : sides.host));
      if (isDevice)
        sides.target = groups[1];
      else
        hosts.emplace_back(file);
    }
    if (files.size() != 2 || hosts.size() != 1 || !llvm::all_of(files, isPreprocessed))
      return fail("give two preprocessed files: the host's, and one whose name ends in its target, "
                  "as in a-sm_90.cui or a-gfx90a.hipi");
    std::ranges::replace(sides.target, '@', ':');
    sides.language = hosts.front().ends_with(".cui") ? "cuda" : "hip";
    return sides;
  }

  llvm::Expected<std::string> preprocessed(const Job &job) {
    Words words = job.withAction("-E", "-");
    words.insert(words.begin() + 2, {"-dD", "-w"});
    replaceValue(words, "-dependency-file", scratch.newPath(".d"));
    KL_TRY(const process::Outcome outcome, supervisor.run(scratch.command(words)));
    if (outcome.status != 0)
      return fail("cannot preprocess: {0}", firstError(outcome.err));
    return outcome.out;
  }

  /// The first source and target that have a mismatch.
  llvm::Expected<Sides> preprocess(const Words &command) {
    KL_TRY(const launcher::Plan plan, planFor(command));
    for (const launcher::Unit &unit : plan.units) {
      const Job &host = plan.jobs[unit.host];
      for (const size_t index : unit.devices) {
        const Job &device = plan.jobs[index];
        const process::Clock::time_point start = process::Clock::now();
        KL_TRY(Observation seen, observe(launcher::observerOf(host, scratch),
                                         launcher::observerOf(device, scratch), supervisor, ""));
        parseTime = process::Clock::now() - start;
        if (seen.failure)
          return fail("{0} does not compile: {1}", unit.source, firstError(*seen.failure));
        if (seen.mismatches.empty())
          continue;
        Sides sides{host.language().str(), device.target().str(), "", "", std::move(seen)};
        KL_TRY(sides.host, preprocessed(host));
        KL_TRY(sides.device, preprocessed(device));
        return sides;
      }
    }
    return fail(kNoMismatch);
  }

  llvm::Expected<Sides> preprocessWithNvcc(const Words &command) {
    const process::Clock::time_point start = process::Clock::now();
    KL_TRY(const std::optional<NvccMismatch> found, findNvccMismatch(command, supervisor, scratch));
    parseTime = process::Clock::now() - start;
    if (!found)
      return fail(kNoMismatch);
    return Sides{"cuda",      found->target,     found->host,   found->device,
                 found->seen, found->searchPath, found->command};
  }

  /// A subject without a program yet.
  llvm::Expected<Subject> prepare(const Sides &sides, Words command, bool isSelfContained) {
    llvm::SmallString<256> workingFolder;
    KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::current_path(workingFolder)));
    Probe probe{.folder = scratch.path(), .workingFolder = workingFolder.c_str()};
    if (isForNvcc) {
      probe.host = nvccCommandFor(command, sides.target);
      return Subject{probe, "", {}, sides.target, probe.host, {}};
    }
    for (const char *flag : {"--offload-arch=", "--cuda-gpu-arch=", "--no-offload-arch="})
      removeWithValue(command, flag);
    if (isSelfContained && !hasFlag(command, {"-nogpuinc"}))
      command.emplace_back("-nogpuinc");
    command.insert(command.end(),
                   {"--offload-arch=" + sides.target, "-w", "-c", "-x", sides.language});
    Subject subject{probe, "", {}, sides.target, command, {}};

    command.push_back(scratch.newPath(".source"));
    KL_CHECK(writeFiles({{command.back(), ""}}));
    KL_TRY(const launcher::Plan plan, planFor(command));
    const launcher::Unit &unit = plan.units.front();
    subject.probe.host = launcher::observerOf(plan.jobs[unit.host], scratch).words;
    subject.probe.device = launcher::observerOf(plan.jobs[unit.devices.front()], scratch).words;
    // This changes the order of the code, which a probe can afford, and saves time on each test.
    for (Words *words : {&subject.probe.host, &subject.probe.device})
      words->insert(words->begin() + 2, "-fpch-instantiate-templates");
    return subject;
  }

  llvm::Expected<Subject> smallestStart(Sides &sides, const Words &command) {
    std::optional<Subject> merged;
    if (sides.seen.mismatches.empty())
      KL_CHECK(merge(sides, command).moveInto(merged));
    KL_TRY(std::optional<Subject> alone, writeAlone(sides, command));
    if (alone || merged)
      return std::move(alone ? *alone : *merged);
    return merge(sides, command);
  }

  llvm::Expected<std::vector<std::string>> programsFor(Culprit culprit, const Sides &sides) {
    if (!isMovedByNvcc(culprit.onDevice, sides.seen.device.layouts))
      return std::vector{aloneFromBothSides(culprit, sides.seen, sides.deviceMacro())};
    KL_TRY(const std::optional<DeclaredClass> declared,
           findDeclaredClass(sides.seen.host.layouts[culprit.onHost], sides.command, sides.host,
                             supervisor, scratch));
    return declared ? aloneAsDeclared(*declared, sides.host) : std::vector<std::string>();
  }

  /// The class at fault by itself, if that shows the same mismatch.
  llvm::Expected<std::optional<Subject>> writeAlone(const Sides &sides, const Words &command) {
    const compare::Mismatch &wanted = worstOf(sides.seen.mismatches);
    const std::vector<Culprit> culprits = culpritsOf(wanted, sides.seen);
    if (culprits.empty())
      return std::nullopt;
    KL_TRY(Subject subject, prepare(sides, command, /*isSelfContained=*/false));
    subject.isWrittenAlone = true;
    const Words preludes =
        sides.language == "hip" ? Words{kBareHip, "#include <hip/hip_runtime.h>\n"} : Words{""};
    for (const Culprit culprit : llvm::ArrayRef(culprits).take_front(kMaxCulprits)) {
      KL_TRY(const Words programs, programsFor(culprit, sides));
      for (const std::string &program : programs) {
        for (const std::string &prelude : preludes) {
          KL_TRY(const Observation seen, subject.probe.observe(prelude + program, supervisor));
          if (seen.mismatches.size() != 1 || seen.mismatches.front().cause != wanted.cause)
            continue;
          subject.probe.prelude = prelude;
          subject.body = program;
          subject.mismatch = wanted;
          subject.probe.aimAt(seen.mismatches.front(), seen);
          return subject;
        }
      }
    }
    return std::nullopt;
  }

  /// Tries the ways of merging, from the smallest result to the most faithful.
  llvm::Expected<Subject> merge(Sides &sides, const Words &command) {
    const StringRef macro = sides.deviceMacro();
    const std::string signature =
        sides.seen.mismatches.empty() ? "" : signatureOf(worstOf(sides.seen.mismatches));
    bool compiles = false;
    std::string obstacle;
    for (const bool isSelfContained : {false, true}) {
      if (isSelfContained && isForNvcc) // It always includes its own headers.
        break;
      KL_TRY(Subject subject, prepare(sides, command, isSelfContained));
      const auto read = [&](StringRef text, const Words &job) {
        return isSelfContained ? readWhole(text)
                               : readWithoutSystemHeaders(text, isForNvcc ? sides.searchPath
                                                                          : searchPathOf(job));
      };
      const SideText host = read(sides.host, subject.probe.host);
      const SideText device = read(sides.device, subject.probe.device);
      subject.probe.prelude = mergeSides(host.prelude, device.prelude, macro, Grain::Lines);

      for (const Grain grain : {Grain::Tokens, Grain::Lines}) {
        // Merging by lines can make a mismatch, so it needs a known one to be held against.
        if (grain == Grain::Lines && signature.empty())
          continue;
        subject.body = mergeSides(host.body, device.body, macro, grain);
        const process::Clock::time_point start = process::Clock::now();
        KL_TRY(const Observation seen,
               subject.probe.observe(subject.probe.prelude + subject.body, supervisor));
        if (signature.empty())
          parseTime = process::Clock::now() - start;
        compiles |= !seen.failure;
        obstacle = firstError(seen.failure.value_or(""));
        if (seen.mismatches.empty())
          continue;
        const std::string wanted =
            signature.empty() ? signatureOf(worstOf(seen.mismatches)) : signature;
        const auto found = std::ranges::find(seen.mismatches, wanted, signatureOf);
        if (found == seen.mismatches.end())
          continue;
        subject.mismatch = *found;
        subject.probe.aimAt(*found, seen);
        sides.seen = seen;
        return subject;
      }
    }
    if (!compiles)
      return fail("the two sides do not compile as one file: {0}", obstacle);
    return fail(signature.empty() ? kNoMismatch : "the mismatch does not survive preprocessing");
  }

  process::Supervisor &supervisor;
  process::Scratch &scratch;
  process::Clock::duration parseTime = {};
  bool isForNvcc = false;
};

} // namespace

llvm::Expected<Subject> findSubject(const Words &command, process::Supervisor &supervisor,
                                    process::Scratch &scratch) {
  return SubjectFinder(supervisor, scratch).find(command);
}

} // namespace kernlink::reduce
