// Which kind of program a command starts.
#pragma once

#include "launcher/compile/program_names.h"
#include "support/arguments.h"

namespace kernlink::launcher {

/// The absolute path that a command's first word stands for, with its links kept.
std::string locate(const std::string &word);

/// A script is Other, whatever its name.
Program identify(const std::string &word);

bool isArchiver(const std::string &word);

/// False if the command is sure to compile no CUDA or HIP.
bool mayGenerateGpuCode(const Words &command);

} // namespace kernlink::launcher
