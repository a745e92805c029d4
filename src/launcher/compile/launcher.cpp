#include "launcher/compile/launcher.h"

#include "launcher/compile/all_sides.h"
#include "launcher/compile/clang/clang_build.h"
#include "launcher/compile/clang/plugin_build.h"
#include "launcher/compile/compiler_cache.h"
#include "launcher/compile/gpu_sources.h"
#include "launcher/compile/link_check.h"
#include "launcher/compile/nvcc.h"
#include "launcher/compile/output_watch.h"
#include "launcher/compile/programs.h"
#include "launcher/compile/wrapper.h"
#include "process/workspace.h"
#include "support/error.h"
#include "support/text.h"

namespace kernlink::launcher {
namespace {

/// Gives no status if the command is now to run unchanged.
llvm::Expected<std::optional<int>> build(const Words &command, const Options &options) {
  const Receipt receipt = leaveWrapper();
  if (options.buildsPlugin) {
    KL_CHECK(buildPlugin(command));
    return 0;
  }
  const Program program = identify(command.front());
  const Words words = program == Program::Nvcc ? ownFlagsOf(command) : expandOptionsFiles(command);
  if (!mayGenerateGpuCode(words))
    return std::nullopt;
  if (hasFlag(words, {"-E"}) && isAskedByCache())
    return preprocessAllSides(command, program);
  if (hasFlag(words,
              {"-E", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help", "-fdriver-only"}))
    return std::nullopt;

  receipt.sign();
  switch (program) {
  case Program::Clang:
    return buildWithClang(command, options);
  case Program::Nvcc:
    return buildWithNvcc(command, options);
  case Program::Ccache:
    KL_CHECK(moveBehindCcache(command, options));
    return std::nullopt;
  case Program::Sccache:
    return buildBehindSccache(command, options);
  default:
    return buildBehindWrapper(command, options);
  }
}

llvm::Expected<std::optional<int>> buildAndCheckLink(const Words &command, const Options &options) {
  const Words words = expandOptionsFiles(command);
  if (options.buildsPlugin || !mayLink(words))
    return build(command, options);
  const OutputWatch outputs(command);
  KL_TRY(std::optional<int> status, build(command, options));
  if (!status) {
    process::Supervisor supervisor;
    KL_TRY(status, runInView({command}, supervisor));
  }
  if (status != 0)
    return status;
  for (const std::string &output : outputs.written()) {
    if (checkLink(output, words, options))
      continue;
    status = 1;
    // An archive may have members that exist nowhere else.
    if (!isArchiver(command.front()))
      process::removeOutput(output);
  }
  return status;
}

} // namespace

int launch(const Words &command, const Options &options) {
  llvm::Expected<std::optional<int>> status = buildAndCheckLink(command, options);
  if (!status) {
    printError(llvm::toString(status.takeError()));
    return 1; // As a compiler that fails.
  }
  return *status ? **status : process::execute(command);
}

int executeLauncher(const Words &arguments) {
  Words words = arguments;
  words.insert(words.begin(), process::besideExecutable("kernlink-cc"));
  return process::execute(words);
}

} // namespace kernlink::launcher
