#include "bind/write/c_writer.h"

#include "bind/write/backend.h"
#include "bind/write/kernel_text.h"
#include "bind/write/launch_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::bind {
namespace {

// A library that hides its symbols by default must still export these.
constexpr llvm::StringLiteral kCOpening = R"(
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
)";
constexpr llvm::StringLiteral kCClosing = R"(
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
)";

std::vector<Function> accessorsOf(const Interface &interface, const Naming &naming, size_t index) {
  const BoundVariable &variable = interface.variables[index];
  const auto head = [&](Helper helper, const char *parameters) {
    return format("{0} {1}({2})", backendFor(interface).error,
                  cName(naming, variable.helperNames.at(helper)), parameters);
  };
  const auto copy = [&](const char *callee) {
    return format("{{\n  return bytes == {0}u ? {1}({2}, value) : kernlinkInvalidValue;\n}",
                  variable.device.size, callee, index);
  };
  std::vector<Function> functions = {{head(Helper::Address, "void **address"),
                                      format("{{ return kernlinkAddress({0}, address); }", index)}};
  if (!variable.isManaged()) {
    functions.push_back({head(Helper::Read, "void *value, size_t bytes"), copy("kernlinkRead")});
    functions.push_back(
        {head(Helper::Write, "const void *value, size_t bytes"), copy("kernlinkWrite")});
  }
  return functions;
}

/// A header that C does not need may be written for C++ alone.
bool needsHeaders(const Interface &interface) {
  return llvm::any_of(interface.kernels, [](const BoundKernel &kernel) {
    return llvm::any_of(kernel.parameters, [](const auto &p) { return p.cType.needsHeader; });
  });
}

/// An object cannot size an array or label a case in C, but these can.
std::string constantsOf(const BoundKernel &kernel, const std::string &needs) {
  const auto [block, cluster, maxThreads] = kernel.bounds;
  std::string text;
  for (const auto &[name, shape] : {std::pair("block", block), std::pair("cluster", cluster)})
    if (shape != model::Shape{})
      for (const auto &[axis, length] : llvm::zip(llvm::StringRef("xyz"), shape))
        text += format("#define {0}_{1}_{2} {3}u\n", needs, name, axis, length);
  if (maxThreads != 0)
    text += format("#define {0}_max_threads {1}u\n", needs, maxThreads);
  return text;
}

} // namespace

std::string cDeclarations(const Interface &interface, const Naming &naming) {
  std::string text;
  if (needsHeaders(interface))
    for (const std::string &header : naming.includes)
      text += "#include " + header + "\n";
  text += kCOpening;
  for (const auto &[index, kernel] : llvm::enumerate(interface.kernels)) {
    text += commentOn(kernel);
    for (const Function &function : functionsOf(interface, naming, index))
      text += function.head + ";\n";
    const std::string needs = cName(naming, kernel.helperNames.at(Helper::Needs));
    text += "extern const KernlinkNeeds " + needs + ";\n" + constantsOf(kernel, needs);
  }
  for (const auto &[index, variable] : llvm::enumerate(interface.variables)) {
    text += "\n// " + titleOf(variable) + "\n";
    for (const Function &function : accessorsOf(interface, naming, index))
      text += function.head + ";\n";
  }
  return text + kCClosing.str();
}

std::string cDefinitions(const Interface &interface, const Naming &naming) {
  std::string text;
  const auto define = [&](llvm::ArrayRef<Function> functions) {
    for (const Function &function : functions)
      text += function.head + " " + function.body + "\n";
  };
  for (const auto &[index, kernel] : llvm::enumerate(interface.kernels)) {
    text += "\n" + parameterChecks(kernel, Language::C);
    define(functionsOf(interface, naming, index));
    text += format("const KernlinkNeeds {0} = {1};\n",
                   cName(naming, kernel.helperNames.at(Helper::Needs)), needsOf(kernel));
  }
  for (size_t index = 0; index < interface.variables.size(); ++index) {
    text += "\n";
    define(accessorsOf(interface, naming, index));
  }
  return text;
}

} // namespace kernlink::bind
