#include "cli/options/subcommands.h"

#include <CLI/CLI.hpp>

namespace kernlink::cli {

void addBindCommand(CLI::App &app, Request &request) {
  auto options = std::make_shared<bind::Options>();
  CLI::App *command = app.add_subcommand(
      "bind", "Write C++ or C that registers and launches the kernels of an image");
  command
      ->add_option(
          "IMAGE", options->images,
          "Cubins, PTX, fat binaries, AMD code objects or bundles of the same code; or Triton's "
          "folders, each as FOLDER or NAME=FOLDER")
      ->type_name("")
      ->required();
  command->add_option("-o,--output", options->prefix, "Write PREFIX.h, and PREFIX.cpp or PREFIX.c")
      ->type_name("PREFIX")
      ->required();
  command
      ->add_option("--header", options->headers,
                   "A header that declares parameter types, extern \"C\" kernels or variables")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      ->add_option("--namespace", options->cppNamespace,
                   "The namespace of the launch functions (default: kernlink::PREFIX)")
      ->type_name("NAME");
  command
      ->add_option_function<std::string>(
          "--api",
          [options](const std::string &name) {
            options->api = name == "driver" ? bind::Api::Driver : bind::Api::Runtime;
          },
          "runtime (the default), or driver to need only libcuda or HIP's module API")
      ->option_text("API")
      ->transform(CLI::IsMember({"runtime", "driver"}, CLI::ignore_case));
  command
      ->add_option_function<std::string>(
          "--language",
          [options](const std::string &name) {
            options->language = name == "c" ? bind::Language::C : bind::Language::Cpp;
          },
          "c++ (the default), or c for C11 and the languages that can call it")
      ->option_text("LANGUAGE")
      ->transform(CLI::IsMember({"c++", "c", "cpp", "cxx"}, CLI::ignore_case));
  command->add_flag("--raw-parameters", options->rawParameters,
                    "Take a parameter of unknown type as bytes instead of asking for a header");
  command->add_flag("--no-stubs", options->noStubs,
                    "Define no symbols for <<<>>> callers, so that images may share kernel names");
  command->add_flag("--keep-unchanged-header", options->keepUnchangedHeader,
                    "Leave PREFIX.h untouched if it would not change, so callers are not rebuilt");
  command->footer(
      "Examples:\n"
      "  kernlink bind saxpy.ptx -o saxpy\n"
      "  kernlink bind ops.sm_80.cubin ops.sm_90.cubin -o build/ops --header ops_api.h\n"
      "  kernlink bind ~/.triton/cache -o build/ops\n"
      "  kernlink bind saxpy.ptx -o saxpy --language c --api driver\n"
      "  kernlink bind ops.hsaco -o build/ops --namespace acme::gpu");
  command->callback([options, &request] { request = *options; });
}

} // namespace kernlink::cli
