#include "reduce/nvcc.h"

#include "launcher/compile/gpu_sources.h"
#include "launcher/nvcc/build.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kernlink::reduce {
namespace {

using llvm::StringRef;

/// nvcc takes both "-flag VALUE" and "-flag=VALUE".
void removeOptions(Words &command, std::initializer_list<const char *> flags) {
  for (const std::string flag : flags) {
    removeWithValue(command, flag);
    removeWithValue(command, flag + "=");
  }
}

/// After `-x cu`, the value in `-std c++17` also passes for a source.
bool mayBeSource(StringRef word) {
  return word.ends_with(".cu") || llvm::sys::fs::is_regular_file(word);
}

/// The command with no input, and with nothing that says what to write or where.
Words withoutNvccFiles(Words command) {
  const std::vector<std::string> sources = launcher::allSources(command);
  removeOptions(command,
                {"-o", "--output-file", "-odir", "--output-directory", "-MF", "--dependency-output",
                 "-MT", "--dependency-target-name", "-keep-dir", "--keep-dir", "-x", "--x"});
  llvm::erase_if(command, [&](StringRef word) {
    static constexpr StringRef kModes[] = {
        "c",      "compile",   "MD",  "generate-dependencies-with-compile",
        "lib",    "run",       "MMD", "generate-nonsystem-dependencies-with-compile",
        "shared", "link",      "MP",  "generate-dependency-targets",
        "keep",   "save-temps"};
    if (word.starts_with("-"))
      return llvm::is_contained(kModes, word.ltrim('-'));
    return llvm::is_contained({".o", ".a", ".so"}, llvm::sys::path::extension(word)) ||
           (llvm::is_contained(sources, word) && mayBeSource(word));
  });
  return command;
}

struct NvccCompile {
  nvcc::Listing listing;
  nvcc::Result result;
};

llvm::Expected<NvccCompile> compileWithNvcc(Words command, const std::string &source,
                                            process::Supervisor &supervisor,
                                            process::Scratch &scratch) {
  command.insert(command.end(), {source, "-o", scratch.newPath(".o")});
  NvccCompile compile;
  KL_TRY(compile.listing, nvcc::listSteps(command, supervisor, scratch));
  KL_TRY(compile.result,
         nvcc::runSteps(compile.listing, {.policy = {.warnOnly = true}}, supervisor, scratch));
  return compile;
}

/// Runs the preprocessor for a front end again. What -v adds includes the search path.
llvm::Expected<process::Outcome> preprocessFor(size_t frontEnd, const nvcc::Listing &listing,
                                               process::Supervisor &supervisor,
                                               const process::Scratch &scratch) {
  const nvcc::Step &step = listing.steps[frontEnd];
  Words flags = {"-dD", "-v", "-w"};
  // Or GCC would mark a user's file as a system header wherever it expands one's macro.
  if (!hasFlag(step.words, {"--clang"}))
    flags.emplace_back("-ftrack-macro-expansion=0");
  for (StringRef setting : listing.environment)
    if (setting.consume_front("INCLUDES=\"-I"))
      flags.insert(flags.end(), {"-isystem", setting.split('"').first.str()});
  const StringRef line = StringRef(listing.steps[step.after.front()].line).rsplit(" -o \"").first;
  KL_TRY(process::Outcome outcome,
         supervisor.run(
             nvcc::shellCommand(listing, format("{0} {1}", line, shellLine(flags)), scratch)));
  if (outcome.status != 0)
    return fail("cannot preprocess: {0}", firstError(outcome.err));
  return outcome;
}

} // namespace

llvm::Expected<std::optional<NvccMismatch>>
findNvccMismatch(const Words &command, process::Supervisor &supervisor, process::Scratch &scratch) {
  Words bare = withoutNvccFiles(command);
  bare.insert(bare.end(), {"-w", "-c", "-x", "cu"});
  for (const std::string &source : launcher::gpuSources(command)) {
    if (!mayBeSource(source))
      continue;
    KL_TRY(const NvccCompile compile, compileWithNvcc(bare, source, supervisor, scratch));
    const auto &[listing, result] = compile;
    if (result.sources.empty() && result.outcome.status != 0)
      return fail("{0} does not compile: {1}", source, firstError(result.outcome.err));
    if (result.sources.empty())
      return fail("the sides of {0} cannot be compared: {1}", source, result.whyUnverified);
    const nvcc::Sides &sides = result.sources.front();
    const nvcc::Unit &unit = listing.units[sides.unit];
    for (const auto [device, step] : llvm::zip(sides.devices, unit.devices)) {
      NvccMismatch found{device.target, compareSides(sides.host, device.manifest), bare};
      if (found.seen.mismatches.empty())
        continue;
      found.command.push_back(source);
      KL_TRY(const process::Outcome forHost,
             preprocessFor(unit.frontEnd, listing, supervisor, scratch));
      KL_TRY(const process::Outcome forDevice, preprocessFor(step, listing, supervisor, scratch));
      found.host = forHost.out;
      found.device = forDevice.out;
      for (const StringRef line : llvm::split(StringRef(forHost.err).split("<...>").second, '\n'))
        if (line.starts_with(" "))
          found.searchPath.push_back(line.trim().str());
      return found;
    }
  }
  return std::nullopt;
}

Words nvccCommandFor(const Words &command, const std::string &target) {
  Words words = withoutNvccFiles(command);
  removeOptions(words, {"-include", "--pre-include", "-arch", "--gpu-architecture", "-code",
                        "--gpu-code", "-gencode", "--generate-code"});
  // With -arch=sm_90a alone, nvcc would also compile for compute_90.
  words.insert(words.end(), {format("-gencode=arch=compute_{0},code=sm_{0}",
                                    StringRef(target).split('_').second),
                             "-w", "-c", "-x", "cu"});
  return words;
}

llvm::Expected<Observation> observeWithNvcc(Words command, const std::string &source,
                                            process::Supervisor &supervisor) {
  KL_TRY(process::Scratch scratch, process::Scratch::create());
  llvm::Expected<NvccCompile> compile =
      compileWithNvcc(std::move(command), source, supervisor, scratch);
  // An interrupt ends one test, and the search still reports what it has.
  if (!compile && supervisor.interruption())
    return Observation{{}, {}, llvm::toString(compile.takeError())};
  KL_CHECK(compile.takeError());
  const nvcc::Result &result = compile->result;
  if (result.sources.empty())
    return Observation{{}, {}, result.outcome.err + result.whyUnverified};
  const nvcc::Sides &sides = result.sources.front();
  Observation seen = compareSides(sides.host, sides.devices.front().manifest);
  seen.externals = result.outcome.status == 0 ? Words() : Words{kBrokenStubs};
  return seen;
}

} // namespace kernlink::reduce
