// A record is a list of texts, each ended by a NUL: the folder, each NAME=VALUE of the environment,
// an empty text, and the words of the command.
#include "reduce/command.h"

#include "launcher/compile/gpu_sources.h"
#include "launcher/compile/nvcc.h"
#include "launcher/compile/programs.h"
#include "launcher/compile/wrapper.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

namespace kernlink::reduce {
namespace {

using launcher::Program;
using llvm::StringRef;

bool isCompiler(const std::string &word) {
  return llvm::is_contained({Program::Clang, Program::Nvcc}, launcher::identify(word));
}

/// Without the launcher and its options, and without a cache, which might never call the compiler.
Words withoutLaunchers(Words command) {
  const auto startsWith = [&](std::initializer_list<StringRef> names) {
    return command.size() > 1 && llvm::is_contained(names, llvm::sys::path::filename(command[0]));
  };
  if (startsWith({"kernlink"}) && command[1] == "cc")
    *command.erase(command.begin()) = "kernlink-cc";
  while (startsWith({"kernlink-cc", "ccache", "sccache"})) {
    do {
      const size_t count = startsWith({"--jobs", "--cache-dir", "--cache-size"}) ? 2 : 1;
      command.erase(command.begin(), command.begin() + std::min(count, command.size() - 1));
    } while (command.size() > 1 && command.front().starts_with("-"));
  }
  // A link to ccache stands for the next program of its name.
  const std::string name = llvm::sys::path::filename(command[0]).str();
  for (const StringRef folder : llvm::split(getenv("PATH"), ':'))
    if (const std::string path = format("{0}/{1}", folder, name);
        launcher::identify(command[0]) == Program::Ccache && llvm::sys::fs::can_execute(path))
      command[0] = path;
  return command;
}

/// nvcc's `-Xcompiler FLAG` becomes one word, so that FLAG does not pass for one of its own.
Words withFilesRead(const Words &command) {
  if (launcher::identify(command.front()) != Program::Nvcc)
    return expandResponseFiles(command);
  const auto joined = [](const Words &words) {
    Words result;
    for (size_t i = 0; i < words.size(); ++i) {
      const StringRef word = result.emplace_back(words[i]);
      if (i + 1 < words.size() && !word.contains('=') &&
          (word.starts_with("-X") || (word.starts_with("--") && word.ends_with("-options"))))
        result.back() += "=" + words[++i];
    }
    return result;
  };
  return joined(launcher::expandOptionsFiles(joined(command)));
}

llvm::Expected<Words> replay(StringRef record) {
  const auto take = [&] {
    const StringRef text = record.split('\0').first;
    record = record.substr(text.size() + 1);
    return text;
  };
  KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::set_current_path(take())));
  for (StringRef setting; !(setting = take()).empty();)
    if (const auto [name, value] = setting.split('='); name != "TMPDIR")
      setenv(name.str().c_str(), value.str().c_str(), /*overwrite=*/1);
  Words command;
  while (!record.empty())
    command.push_back(take().str());
  return command;
}

llvm::Expected<Words> askWrapper(const Words &command, process::Supervisor &supervisor,
                                 process::Scratch &scratch) {
  const std::string record = scratch.newPath(".call");
  const std::string callback = scratch.newPath(".sh");
  const Words self = {
      process::besideExecutable("kernlink"), "reduce", "-o", record, "--record", "--"};
  KL_CHECK(writeFiles({{callback, format("#!/bin/sh\nexec {0} \"$@\"\n", shellLine(self))}}));
  KL_CHECK(
      llvm::errorCodeToError(llvm::sys::fs::setPermissions(callback, llvm::sys::fs::owner_all)));
  launcher::interpose();
  setenv(launcher::kLauncherVariable, callback.c_str(), /*overwrite=*/1);
  KL_TRY(const process::Outcome outcome, supervisor.run({command}));
  launcher::leaveWrapper();
  if (!llvm::sys::fs::exists(record))
    return fail("{0} was not seen to run Clang or nvcc on a CUDA or HIP source{1}", command.front(),
                outcome.status == 0 ? ""
                                    : ": " + StringRef(outcome.err).trim().split('\n').first.str());
  KL_TRY(const std::string text, readFile(record));
  return replay(text);
}

llvm::Error writeCall(const std::string &file, const Words &command) {
  llvm::SmallString<256> folder;
  KL_CHECK(llvm::errorCodeToError(llvm::sys::fs::current_path(folder)));
  Words texts = {folder.c_str()};
  for (char *const *setting = environ; *setting; ++setting)
    texts.emplace_back(*setting);
  texts.emplace_back();
  llvm::append_range(texts, command);
  return writeFiles({{file, llvm::join(texts, StringRef("\0", 1)) + '\0'}});
}

} // namespace

bool isPreprocessed(StringRef path) { return path.ends_with(".cui") || path.ends_with(".hipi"); }

llvm::Expected<Words> compilerCommand(Words command, process::Supervisor &supervisor,
                                      process::Scratch &scratch) {
  command = withoutLaunchers(std::move(command));
  if (isPreprocessed(command.front())) {
    const std::string versioned = format("clang++-{0}", LLVM_VERSION_MAJOR);
    command.insert(command.begin(),
                   llvm::sys::findProgramByName(versioned) ? versioned : "clang++");
  }
  if (isCompiler(command.front()))
    return withFilesRead(command);
  if (!launcher::mayGenerateGpuCode(expandResponseFiles(command)))
    return fail("the command names no CUDA or HIP source");
  return askWrapper(command, supervisor, scratch);
}

int recordCall(const std::string &file, const Words &command) {
  const Words bare = withoutLaunchers(command);
  // What a cache was to run may be another wrapper, which must still be watched.
  if (!isCompiler(bare.front()) && bare != command)
    return process::execute(bare);
  launcher::leaveWrapper();
  const Words words = withFilesRead(bare);
  if (launcher::gpuSources(words).empty() ||
      hasFlag(words, {"-E", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--dryrun"}))
    return process::execute(bare);
  if (!llvm::sys::fs::exists(file))
    if (llvm::Error error = writeCall(file, words))
      printError(llvm::toString(std::move(error)));
  return 1;
}

} // namespace kernlink::reduce
