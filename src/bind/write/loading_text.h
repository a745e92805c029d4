// The generated code that gives the image to the runtime or the driver, and looks things up in it.
// It is both C11 and C++17, and reads the tables that source_writer.cpp puts before it.
#pragma once

#include "bind/read/interface.h"

namespace kernlink::bind {

/// Registers the module at start-up.
std::string registrationCode(const Interface &interface);

/// Loads the module at its first use.
std::string driverCode(const Interface &interface);

} // namespace kernlink::bind
