#pragma once

#include "launcher/compile/clang/header_cache.h"
#include "launcher/compile/clang/plan.h"
#include "launcher/compile/clang/plugins.h"

#include <llvm/Support/FileUtilities.h>

namespace kernlink::launcher {

/// One Clang job with the plugin in it. With a cache it is up to three commands: precompile the
/// leading headers, compile from them, and if that cannot be trusted compile from the source.
class Pass {
public:
  /// `cache` may be null.
  Pass(Job job, manifest::Request request, process::Scratch &scratch, HeaderCache *cache);

  /// For Task::next. A null `previous` starts the pass afresh.
  std::optional<process::Command> next(process::Outcome *previous);

  Job job;
  manifest::Request request;
  /// What the plugin said in the last run, if anything.
  std::optional<manifest::Manifest> answer;
  /// The Make rule for the headers that this pass did not parse itself.
  std::string headerDependencies;

private:
  enum class Stage { Precompiling, CompilingFromHeader, Compiling };

  process::Command begin();
  process::Command precompile();
  process::Command afterPrecompiling(const process::Outcome &outcome);
  process::Command compileFrom(const CachedHeader &header);
  process::Command compile();
  process::Command withPlugin(Words words, Stage next, const manifest::Request &asked);
  bool headerLetDown(const process::Outcome &outcome) const;

  process::Scratch &scratch;
  HeaderCache *cache;
  Stage stage = Stage::Compiling;
  std::string answerPath;
  std::string leading;
  std::string key;
  std::string headerPath;
  /// Holds a header until the cache has it, so that a pass that is stopped leaves none.
  llvm::FileRemover unfinishedHeader;
  std::string rulePath;
  std::chrono::system_clock::time_point precompileTime;
};

/// A job that only finds out what `job` would register or define, without optimizing or a warning.
Job observerOf(const Job &job, process::Scratch &scratch);

} // namespace kernlink::launcher
