// What is written for one kernel or variable, in either language.
#pragma once

#include "bind/write/writers.h"

namespace kernlink::bind {

struct Function {
  std::string head; ///< From the return type to the closing parenthesis.
  std::string body; ///< With its braces.
  bool takesArguments = true;
};

/// "ns::scale(float*, int)", safe in a comment or a string.
std::string titleOf(const BoundKernel &kernel);

/// The lines of comment before its functions.
std::string commentOn(const BoundKernel &kernel);

/// "ns::table", and "__constant__ ns::table, 12 bytes". Both are as safe.
std::string nameOf(const BoundVariable &variable);
std::string titleOf(const BoundVariable &variable);

/// Assertions that hold each parameter's type against the image, by its size and its kind.
std::string parameterChecks(const BoundKernel &kernel, Language language);

/// The functions that launch kernel `index`, put it in a graph, and give its handle.
std::vector<Function> functionsOf(const Interface &interface, const Naming &naming, size_t index);

/// A public name in C: "kernlink_ops_scale".
std::string cName(const Naming &naming, const std::string &name);

} // namespace kernlink::bind
