#include "launcher/compile/nvcc.h"

#include "launcher/compile/gpu_sources.h"
#include "launcher/compile/output_watch.h"
#include "launcher/nvcc/build.h"
#include "support/error.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kernlink::launcher {
namespace {

/// nvcc takes both "-flag VALUE" and "-flag=VALUE", and has a long name for each flag.
std::string nvccValue(const Words &words, std::initializer_list<const char *> names) {
  for (const std::string name : names)
    for (const std::string &flag : {name, name + "="})
      if (const llvm::StringRef value = valueOf(words, flag); !value.empty())
        return value.str();
  return "";
}

/// The files with host code that the command makes from CUDA sources.
std::vector<std::string> outputsOf(const Words &words) {
  static constexpr llvm::StringRef kWritesNoObject[] = {
      "-E",        "--preprocess",
      "-M",        "--generate-dependencies",
      "-MM",       "--generate-nonsystem-dependencies",
      "-ptx",      "--ptx",
      "-cubin",    "--cubin",
      "-fatbin",   "--fatbin",
      "-cuda",     "--cuda",
      "-optix-ir", "--optix-ir",
      "-ltoir",    "--ltoir",
      "-dryrun",   "--dryrun",
      "-V",        "--version",
      "-h",        "--help",
      "-clean",    "--clean-targets"};
  const std::vector<std::string> sources = gpuSources(words);
  if (sources.empty() || hasFlag(words, kWritesNoObject))
    return {};
  if (const std::string named = nvccValue(words, {"-o", "--output-file"}); !named.empty())
    return {named};

  std::vector<std::string> outputs = {hasFlag(words, {"-lib", "--lib"}) ? "a.a" : "a.out"};
  if (hasFlag(words, {"-c", "--compile", "-dc", "--device-c", "-dw", "--device-w"})) {
    outputs.clear();
    for (const std::string &source : sources)
      if (llvm::sys::fs::is_regular_file(source))
        outputs.push_back(llvm::sys::path::stem(source).str() + ".o");
  }
  if (const std::string folder = nvccValue(words, {"-odir", "--output-directory"}); !folder.empty())
    for (std::string &output : outputs)
      output.insert(0, folder + "/");
  return outputs;
}

/// Without the flags for the programs that nvcc runs, such as `-Xcompiler @host.rsp`.
Words withoutPassedOn(const Words &command) {
  Words words;
  bool isPassedOn = false;
  for (const std::string &word : command) {
    const bool passesOn =
        !isPassedOn && !llvm::is_contained(word, '=') &&
        (word.starts_with("-X") || (word.starts_with("--") && word.ends_with("-options")));
    if (!std::exchange(isPassedOn, passesOn) && !passesOn)
      words.push_back(word);
  }
  return words;
}

llvm::Expected<nvcc::Listing> askForSteps(const Words &command, const Words &words,
                                          process::Supervisor &supervisor,
                                          const process::Scratch &scratch) {
  for (const llvm::StringRef word : words)
    if (llvm::is_contained({"-", "-run", "--run", "-time", "--time"}, word.split('=').first))
      return fail("nvcc must run its steps itself with '{0}'", word);
  return nvcc::listSteps(command, supervisor, scratch);
}

nvcc::BuildOptions buildOptionsFor(const Words &words, const Options &options) {
  return {{options.printRepairs, options.warnOnly, options.rejectsAnyPointee},
          {nvccValue(words, {"-MT", "--dependency-target-name"}),
           hasFlag(words, {"-MMD", "--generate-nonsystem-dependencies-with-compile"}),
           hasFlag(words, {"-MP", "--generate-dependency-targets"})},
          options.jobs,
          hasFlag(words, {"-v", "--verbose"}),
          !options.omitsRecord};
}

} // namespace

bool isNvcc(const Words &command) {
  return llvm::any_of(llvm::ArrayRef(command).take_front(2), [](const std::string &word) {
    const llvm::StringRef name = llvm::sys::path::filename(word);
    return !word.starts_with("-") && (name == "nvcc" || name.starts_with("nvcc-"));
  });
}

Words expandOptionsFiles(const Words &command) {
  Words words;
  for (size_t i = 0; i < command.size(); ++i) {
    auto [flag, files] = llvm::StringRef(command[i]).split('=');
    if (flag != "-optf" && flag != "--options-file") {
      words.push_back(command[i]);
      continue;
    }
    if (files.empty() && i + 1 < command.size())
      files = command[++i];
    for (const llvm::StringRef file : llvm::split(files, ','))
      words.push_back("@" + file.str());
  }
  return expandResponseFiles(words);
}

Words ownFlagsOf(Words command) {
  const auto flagsIn = [](const char *variable) {
    llvm::SmallVector<llvm::StringRef> flags;
    llvm::SplitString(getenv(variable), flags);
    return Words(flags.begin(), flags.end());
  };
  const Words first = flagsIn("NVCC_PREPEND_FLAGS");
  command.insert(command.begin() + 1, first.begin(), first.end());
  llvm::append_range(command, flagsIn("NVCC_APPEND_FLAGS"));
  return withoutPassedOn(expandOptionsFiles(withoutPassedOn(command)));
}

llvm::Expected<std::optional<int>> buildWithNvcc(const Words &command, const Options &options) {
  const Words words = ownFlagsOf(command);
  const std::vector<std::string> outputs = outputsOf(words);
  if (outputs.empty() || outputs.front() == "/dev/null")
    return std::nullopt;
  Words withOutputs = words;
  for (const std::string &output : outputs)
    withOutputs.insert(withOutputs.end(), {"-o", output});
  const OutputWatch watch(withOutputs);
  process::Supervisor supervisor;
  KL_TRY(process::Scratch scratch, process::Scratch::create());

  nvcc::Result built;
  const auto checkRoom = [&] {
    llvm::Error error = scratch.checkRoom(built.outcome.err + built.whyUnverified);
    if (error)
      llvm::for_each(outputs, process::removeOutput);
    return error;
  };
  if (llvm::Expected<nvcc::Listing> listing = askForSteps(command, words, supervisor, scratch)) {
    KL_TRY(built, nvcc::runSteps(*listing, buildOptionsFor(words, options), supervisor, scratch));
    llvm::errs() << built.outcome.err;
    KL_CHECK(print(built.outcome.out));
    if (built.outcome.status != 0 || !built.whyUnverified.empty())
      KL_CHECK(checkRoom());
  } else {
    built.whyUnverified = llvm::toString(listing.takeError());
    KL_CHECK(checkRoom());
    KL_TRY(built.outcome.status, runInView(scratch.command(command), supervisor));
  }
  if (built.outcome.status > 128 || supervisor.interruption())
    llvm::for_each(outputs, process::removeOutput);
  if (built.outcome.status != 0 || built.whyUnverified.empty())
    return built.outcome.status;
  return watch.check(built.whyUnverified, options, supervisor);
}

} // namespace kernlink::launcher
