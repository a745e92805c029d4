#include "launcher/compile/compiler_cache.h"

#include "launcher/compile/clang/plugins.h"
#include "launcher/compile/output_watch.h"
#include "launcher/compile/programs.h"
#include "process/workspace.h"
#include "record/encoding.h"
#include "support/error.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::launcher {
namespace {

/// All that decides what the launcher makes of a compile, besides the compile itself.
std::string cacheTag(const Options &options) {
  return format("kernlink-{0}-{1}-{2}-{3}-{4}-{5}-{6:x-}", KERNLINK_VERSION, options.warnOnly,
                options.printRepairs, options.rejectsAnyPointee, options.isStrict,
                options.omitsRecord ? 0 : record::kVersion,
                llvm::xxh3_64bits(llvm::join(installedPlugins(), "/")));
}

/// `ccache --show-config` prints a line for each setting: "(ORIGIN) KEY = VALUE".
llvm::StringRef settingIn(llvm::StringRef listing, llvm::StringRef key) {
  return listing.split(format(") {0} =", key)).second.split('\n').first.trim();
}

/// Ourselves, as a word of a ccache prefix, which cannot hold a space.
std::string prefixWord() {
  std::string path = process::besideExecutable("kernlink-cc");
  if (path.find_first_of(" \t") == std::string::npos)
    return path;
  const char *folders = getenv("PATH");
  setenv("PATH", format("{0}:{1}", folders ? folders : "", process::besideExecutable(".")).c_str(),
         /*overwrite=*/1);
  return "kernlink-cc";
}

/// sccache has no prefix, so it is given a script as its compiler. It keys on the script's text.
llvm::Expected<std::string> writeStandIn(const Words &launch, const Options &options,
                                         const process::Scratch &scratch) {
  namespace fs = llvm::sys::fs;
  const std::string &compiler = launch.back();
  fs::file_status status;
  KL_CHECK(within(compiler, llvm::errorCodeToError(fs::status(compiler, status))));
  std::string path = format("{0}/{1}", scratch.path(), llvm::sys::path::filename(compiler));
  KL_CHECK(writeFiles(
      {{path,
        format("#!/bin/sh\n# {0} {1} {2}\nexec {3} \"$@\"\n", cacheTag(options), status.getSize(),
               llvm::sys::toTimeT(status.getLastModificationTime()), shellLine(launch))}}));
  std::ignore = fs::setPermissions(path, fs::owner_all);
  return path;
}

} // namespace

llvm::Error moveBehindCcache(const Words &command, const Options &options) {
  // A link in the compiler's name would pass the question on to that compiler.
  llvm::SmallString<256> ccache;
  std::ignore = llvm::sys::fs::real_path(locate(command.front()), ccache);
  process::Supervisor supervisor;
  KL_TRY(const process::Outcome settings, supervisor.run({{ccache.c_str(), "--show-config"}}));

  exportOptions(options);
  const std::string self = prefixWord();
  for (const auto &[key, variable] : {std::pair("prefix_command", "CCACHE_PREFIX"),
                                      std::pair("prefix_command_cpp", "CCACHE_PREFIX_CPP")}) {
    const llvm::StringRef own = settingIn(settings.out, key);
    setenv(variable,
           own.contains("kernlink-cc") ? own.str().c_str() : format("{0} {1}", self, own).c_str(),
           /*overwrite=*/1);
  }
  setenv("CCACHE_NAMESPACE",
         (cacheTag(options) + settingIn(settings.out, "namespace")).str().c_str(),
         /*overwrite=*/1);
  return llvm::Error::success();
}

llvm::Expected<int> buildBehindSccache(const Words &command, const Options &options) {
  const Words compile(command.begin() + 1, command.end());
  const Program compiler = identify(compile.front());
  process::Supervisor supervisor;
  KL_TRY(const process::Scratch scratch, process::Scratch::create());
  const OutputWatch outputs(compile);
  // It never calls nvcc to compile, but runs nvcc's steps itself.
  const bool takesItApart = llvm::sys::path::filename(compile.front()).contains("nvcc");
  Words words = command;
  if (!takesItApart) {
    exportOptions(options);
    const std::string launcher = process::besideExecutable("kernlink-cc");
    KL_TRY(words[1], writeStandIn({launcher, locate(compile.front())}, options, scratch));
    if (!llvm::sys::fs::can_execute(words[1]))
      return fail("sccache needs a temporary folder from which programs may run; set TMPDIR");
  }
  KL_TRY(const int status, runInView({words}, supervisor));
  if (status != 0 || compiler == Program::Clang)
    return status;
  return outputs.check(takesItApart ? "sccache runs nvcc's steps itself" : "", options, supervisor);
}

} // namespace kernlink::launcher
