// kernlink-cc: its own options, then a compiler command that it does not interpret here.
#include "cli/options/help.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

namespace kernlink::cli {
namespace {

constexpr const char *kLauncherExamples = R"(Examples:
  kernlink-cc clang++ -x hip --offload-arch=gfx90a -c ops.hip
  kernlink-cc --cache clang++ --offload-arch=sm_90 -c ops.cu     reuse the leading headers
  kernlink-cc --warn-only --print-repairs clang++ -c ops.cu      see what it would find
  kernlink-cc nvcc -arch=sm_90 -c ops.cu
  kernlink-cc g++ -shared a.o b.o -o libops.so                   compare the files of a link
  kernlink-cc --build-plugin /opt/rocm/llvm/bin/clang++          once, for a vendor's Clang
  cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=kernlink-cc)";

} // namespace

llvm::Expected<LauncherRequest> parseLauncher(int argc, char **argv) {
  using namespace launcher;
  CLI::App app("Run a CUDA or HIP compile so that every launch reaches its own kernel.\n"
               "Give the options first, then the compiler and its arguments.",
               "kernlink-cc");
  app.set_version_flag("--version", "kernlink-cc " KERNLINK_VERSION);
  app.footer(kLauncherExamples);
  app.prefix_command();

  Options options;
  app.add_flag("--print-repairs", options.printRepairs, "Print each name that was repaired")
      ->envname(kPrintRepairsVariable);
  app.add_flag("--warn-only", options.warnOnly, "Report mismatches as warnings, not as errors")
      ->envname(kWarnOnlyVariable);
  app.add_flag("--strict", options.isStrict, "Fail a compile that cannot be verified")
      ->envname(kStrictVariable);
  app.add_flag("--pointees", options.rejectsAnyPointee,
               "Make every difference behind a pointer an error")
      ->envname(kPointeesVariable);
  app.add_flag("--no-record", options.omitsRecord, "Leave no link record in the object")
      ->envname(kNoRecordVariable);
  app.add_option("--jobs", options.jobs, "Run at most N passes at once (default: the cores)")
      ->option_text("N")
      ->check(CLI::Range(1, 1024))
      ->envname(kJobsVariable);
  app.add_flag("--cache", options.useCache, "Cache each file's leading headers, precompiled")
      ->envname(kCacheVariable);
  app.add_option("--cache-dir", options.cacheFolder,
                 "Turn the cache on, in this folder (default: ~/.cache/kernlink)")
      ->option_text("DIR")
      ->envname(kCacheFolderVariable);
  app.add_option("--cache-size", options.cacheBytes, "Cap the cache, as in 500M (default: 4G)")
      ->option_text("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false))
      ->envname(kCacheSizeVariable);
  app.add_flag("--build-plugin", options.buildsPlugin,
               "Build and install the plugin for the Clang that follows");

  try {
    app.parse(argc, argv);
    const Words command = app.remaining();
    if (command.empty())
      throw CLI::RequiredError("A compiler command");
    if (command.front().starts_with("-"))
      throw CLI::ExtrasError({command.front()});
    return Compile{options, command};
  } catch (const CLI::Success &success) {
    return helpOrVersion(app, success);
  } catch (const CLI::ParseError &error) {
    return fail("{0}; see kernlink-cc --help", error.what());
  }
}

} // namespace kernlink::cli
