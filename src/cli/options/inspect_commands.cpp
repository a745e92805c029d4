// The options of `check`, `list` and `diff`.
#include "cli/options/subcommands.h"

#include <CLI/CLI.hpp>

namespace kernlink::cli {
namespace {

constexpr const char *kPathsHelp =
    "Binaries, device images, folders, packages (wheel, conda, tar, deb, rpm) or container images";

void addRepeatable(CLI::App &command, const char *name, const char *valueName,
                   std::vector<std::string> &values, const char *help) {
  command.add_option(name, values, help)->type_name(valueName)->allow_extra_args(false);
}

void addMachineOptions(CLI::App &command, commands::MachineOptions &options) {
  addRepeatable(command, "--gpu", "GPU", options.gpus,
                "sm_90, 9.0, H100, gfx90a:xnack-, a list such as '8.0;9.0', or native");
  addRepeatable(command, "--driver", "DRIVER", options.drivers,
                "535, 535.104.05, a CUDA version such as 12.2, a ROCm version, or a list of them");
}

void addCommonOptions(CLI::App &command, commands::CommonOptions &options) {
  addRepeatable(command, "--kernel", "PATTERN", options.kernels,
                "Only kernels whose name holds this; * and ? are wildcards");
  addRepeatable(command, "--exclude", "PATTERN", options.excluded,
                "Leave out files and folders, such as 'libcudnn*' or usr/local/cuda");
  command.add_flag("--with-needed", options.withNeeded,
                   "Add the libraries that the files depend on");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_flag("--mangled", options.mangled, "Leave names mangled");
  command.add_flag("-v,--verbose", options.verbose, "Leave nothing out to fit a screen");
  command.add_flag("--read-all", options.readAll,
                   "Also read the images that no answer rests on, to find any damage");
  command.add_option("--threads", options.threads, "How many threads read (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(0U, 1024U).description(""));
  command.add_option("--color", options.color, "auto, always or never")
      ->type_name("WHEN")
      ->transform(CLI::IsMember({"auto", "always", "never"}, CLI::ignore_case).description(""));
}

} // namespace

void addCheckCommand(CLI::App &app, Request &request) {
  auto options = std::make_shared<commands::CheckOptions>();
  CLI::App &command =
      *app.add_subcommand("check", "Tell whether it runs on each GPU and driver, and if not, why");
  command.add_option("PATH", options->paths, kPathsHelp)->type_name("")->required();
  addMachineOptions(command, *options);
  command.add_flag("--strict", options->strict, "Make warnings errors");
  command.add_option("--baseline", options->baseline, "Accept the findings in this file")
      ->type_name("FILE");
  command
      .add_option("--write-baseline", options->writeBaseline,
                  "Write today's findings to this file, and accept them")
      ->type_name("FILE");
  addCommonOptions(command, *options);
  command.add_flag("--sarif", options->sarif, "Print SARIF 2.1.0, for code scanning")
      ->excludes("--json");
  command.add_flag("--markdown", options->markdown, "Print the table of GPUs, for release notes")
      ->excludes("--json")
      ->excludes("--sarif");
  command.footer(
      "Exits 0 if nothing is wrong, 1 on an error, and 2 if something was not checked.\n\n"
      "Examples:\n"
      "  kernlink check libops.so\n"
      "  kernlink check --gpu H100 --driver 535 dist/ops-1.0-linux_x86_64.whl\n"
      "  kernlink check --gpu 'rtx 5090' --kernel flash_fwd site-packages/\n"
      "  kernlink check --gpu '8.0;9.0' --strict --baseline kernlink.baseline libops.so");
  command.callback([options, &request] { request = *options; });
}

void addListCommand(CLI::App &app, Request &request) {
  auto options = std::make_shared<commands::ListOptions>();
  CLI::App &command =
      *app.add_subcommand("list", "Show the targets, kernels and registrations of a binary");
  command.add_option("PATH", options->paths, kPathsHelp)->type_name("")->required();
  command.add_flag("--kernels", options->listsKernels,
                   "Each kernel of each image, with its parameters as SIZE@OFFSET");
  command.add_flag("--variables", options->listsVariables, "Each variable of each image");
  command.add_flag("--registered", options->registered,
                   "Each kernel that host code registers, or with --variables each variable");
  addMachineOptions(command, *options);
  addCommonOptions(command, *options);
  command.footer("Examples:\n"
                 "  kernlink list libops.so\n"
                 "  kernlink list --kernels --kernel softmax libops.so\n"
                 "  kernlink list --registered --mangled libops.so");
  command.callback([options, &request] { request = *options; });
}

void addDiffCommand(CLI::App &app, Request &request) {
  auto options = std::make_shared<commands::DiffOptions>();
  CLI::App &command = *app.add_subcommand(
      "diff", "Show the GPUs, drivers, kernels and files that a release lost or changed");
  command.add_option("OLD", options->before, "The earlier release: a file, folder or package")
      ->type_name("")
      ->required();
  command.add_option("NEW", options->after, "The later release")->type_name("")->required();
  addMachineOptions(command, *options);
  addRepeatable(command, "--fail-on", "LIST", options->failOn,
                "What fails: gpus, driver, stubs, variables, files, targets, kernels, layouts, all "
                "(the default) or none");
  addCommonOptions(command, *options);
  command.footer("Exits 1 if anything was lost or changed.\n\n"
                 "Examples:\n"
                 "  kernlink diff ops-1.0.whl ops-1.1.whl\n"
                 "  kernlink diff --fail-on gpus,driver,stubs ops-1.0.whl ops-1.1.whl\n"
                 "  kernlink diff --kernel gemm old/libops.so new/libops.so");
  command.callback([options, &request] { request = *options; });
}

} // namespace kernlink::cli
