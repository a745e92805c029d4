// What the launch functions of a Triton kernel do beyond those of others.
#pragma once

#include "bind/write/writers.h"

namespace kernlink::bind {

/// Statements that refuse arguments which the kernel was not compiled for, and then declare
/// `filled`, which is the KernlinkLaunch `given` with the kernel's preset.
std::string presetStatements(const Interface &interface, const BoundKernel &kernel,
                             const std::string &given, bool isNode);

/// C++ overloads that keep a floating-point number from passing for an integer argument, as it
/// would if two arguments were swapped.
std::string conversionGuards(const Interface &interface, const BoundKernel &kernel);

} // namespace kernlink::bind
