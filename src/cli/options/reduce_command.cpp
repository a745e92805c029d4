#include "cli/options/subcommands.h"

#include <CLI/CLI.hpp>

namespace kernlink::cli {

void addReduceCommand(CLI::App &app, Request &request) {
  const auto options = std::make_shared<reduce::ReduceOptions>();
  CLI::App *command =
      app.add_subcommand("reduce", "Shrink a host/device mismatch to one small source file");
  command->footer(R"(Examples:
  kernlink reduce -o small.cu -- clang++ --offload-arch=sm_90 -Iinclude -c big.cu
  kernlink reduce -o small.hip --timeout 300 -- clang++ --offload-arch=gfx90a -c big.hip
  kernlink reduce -o small.cu -- clang++ -std=c++20 big-host-*.cui big-cuda-*-sm_90.cui)");
  command->add_option("-o,--output", options->output, "The file to write")
      ->option_text("FILE")
      ->required();
  command->add_option("--timeout", options->timeoutSeconds, "Stop then, and keep the best so far")
      ->option_text("SECONDS")
      ->check(CLI::Range(1, 100'000'000));
  command->add_option("--jobs", options->jobs, "Test N candidates at once (default: the cores)")
      ->option_text("N")
      ->check(CLI::Range(1, 1024));
  command->add_option("--probe", options->probeFolder)->group("");
  command->add_flag("--record", options->recordsCall)->group("");
  command
      ->add_option(
          "command", options->command,
          "After --: a command as for kernlink-cc, or Clang's on the two files of -save-temps")
      ->required();
  command->callback([options, &request] { request = *options; });
}

} // namespace kernlink::cli
