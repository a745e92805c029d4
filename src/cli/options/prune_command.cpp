#include "cli/options/subcommands.h"

#include <CLI/CLI.hpp>

namespace kernlink::cli {

void addPruneCommand(CLI::App &app, Request &request) {
  auto options = std::make_shared<prune::Options>();
  CLI::App &command = *app.add_subcommand(
      "prune", "Cut a library, wheel or environment down to the GPUs that it will run on");
  command
      .add_option("PATH", options->paths,
                  "Libraries, programs, objects, archives, wheels or folders")
      ->type_name("")
      ->required();
  command
      .add_option("--gpu", options->gpus, "A GPU to keep: sm_90, H100, gfx90a, '8.0;9.0' or native")
      ->type_name("GPU")
      ->allow_extra_args(false)
      ->required();
  command.add_option("--driver", options->drivers, "The oldest driver that the result must run on")
      ->type_name("DRIVER")
      ->allow_extra_args(false);
  command
      .add_option("--exclude", options->excluded,
                  "Leave files and folders as they are, such as 'libcudnn*' or lib/plugins")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  command.add_option("-o,--output", options->output, "The file or folder to write")
      ->type_name("PATH");
  command.add_flag("--in-place", options->inPlace, "Replace the inputs")->excludes("--output");
  command.add_flag("--dry-run", options->dryRun, "Tell what would go, and change nothing");
  command.add_flag("--keep-ptx", options->keepPtx, "Also keep the newest PTX, for future GPUs");
  command.add_flag("--compress", options->compress,
                   "Store the kept images with the best method that the driver reads");
  command.add_flag("--compile-ptx", options->compilePtx,
                   "Run ptxas where a GPU would compile PTX at start-up");
  command.add_option("--threads", options->threads, "How many threads work (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(0U, 1024U).description(""));
  command.add_flag("-v,--verbose", options->verbose, "Name each file that only holds images");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.footer(
      "Exits 1 if an input does not run on a named GPU, and 2 if one could not be pruned.\n"
      "Such an input is left alone.\n\n"
      "Examples:\n"
      "  kernlink prune --gpu H100 libtorch_cuda.so -o small.so\n"
      "  kernlink prune --gpu '8.0;9.0' --driver 535 ops.whl -o dist/\n"
      "  kernlink prune --gpu native --in-place .venv\n"
      "  kernlink prune --gpu L4 --dry-run .venv");
  command.callback([options, &request] {
    if (options->output.empty() && !options->inPlace && !options->dryRun)
      throw CLI::RequiredError("one of -o, --in-place and --dry-run");
    request = *options;
  });
}

} // namespace kernlink::cli
