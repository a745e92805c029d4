// The public names of `--language c`. They are real symbols, so that other languages can call them.
#pragma once

#include "bind/write/writers.h"

namespace kernlink::bind {

std::string cDeclarations(const Interface &interface, const Naming &naming);
std::string cDefinitions(const Interface &interface, const Naming &naming);

} // namespace kernlink::bind
