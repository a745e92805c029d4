#include "bind/cpp_text.h"
#include "bind/write/backend.h"
#include "bind/write/c_writer.h"
#include "bind/write/kernel_text.h"
#include "bind/write/launch_text.h"
#include "bind/write/preset_text.h"
#include "bind/write/runtime_text.h"
#include "bind/write/writers.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kHeaderOpening = R"(// Written by `kernlink bind`. Do not edit.
//
// Each kernel has, {0} at the end of this file:
//   {1,-56}launches it, and returns the error
//   NAME_launch(launch, arguments...)                       the same, as a KernlinkLaunch says
//   NAME_add_node(&node, graph, after, afterCount, launch, arguments...)
//   NAME_update_node(exec, node, launch, arguments...)      without `exec`, in the node's own graph
//   NAME_needs                                              the block and cluster that it requires
//   NAME_handle                                             for the occupancy and attribute calls
// The device variables follow the kernels.
#pragma once
// NOLINTBEGIN

)";

// A header of device declarations looks half unused to a host compiler, and CUDA 13 deprecates
// vector types that kernels still take.
constexpr llvm::StringLiteral kQuietWarnings = R"(
#ifndef __NVCC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#endif
)";
constexpr llvm::StringLiteral kHeaderClosing = R"(
#ifndef __NVCC__
#pragma GCC diagnostic pop
#endif
// NOLINTEND
)";

constexpr llvm::StringLiteral kBeforeDefinitions = R"(
// To a host compiler `__device__ int x;` is a definition, repeated in every file that includes it.
// Clang is told to keep each one private, and GCC to merge them.
#pragma push_macro("__device__")
#pragma push_macro("__constant__")
#pragma push_macro("__managed__")
#if defined(__clang__) && !defined(__CUDACC__) && !defined(__HIP__)
#pragma clang diagnostic ignored "-Wunneeded-internal-declaration"
#undef __device__
#undef __constant__
#undef __managed__
#define __device__ __attribute__((internal_linkage))
#define __constant__ __device__
#define __managed__ __device__
#endif
)";
constexpr llvm::StringLiteral kAfterDefinitions = R"(#pragma pop_macro("__device__")
#pragma pop_macro("__constant__")
#pragma pop_macro("__managed__")
#if !defined(__clang__) && !defined(__CUDACC__)
)";

constexpr llvm::StringLiteral kRuntimeLookups = R"(const void *kernlinkHandleOf(size_t index);
void *kernlinkSymbolOf(size_t index);
void *kernlinkManaged(size_t index);
)";
constexpr llvm::StringLiteral kDriverLookups =
    R"(KernlinkError kernlinkAddress(size_t index, void **address);
KernlinkError kernlinkRead(size_t index, void *value);
KernlinkError kernlinkWrite(size_t index, const void *value);
)";

/// One instance of a kernel template is a function template that accepts only those arguments.
std::string templateHead(const BoundKernel &kernel, bool hasDefaults) {
  if (!kernel.isTemplate)
    return "";
  std::string parameters;
  std::vector<std::string> conditions;
  for (const auto &[index, argument] : llvm::enumerate(*kernel.symbol.templateArguments)) {
    const bool isValue = argument.kind == Spelling::Kind::Value;
    parameters += format("{0} T{1}{2}, ", isValue ? argument.valueType : "class", index,
                         hasDefaults ? " = " + argument.code : "");
    conditions.push_back(
        format(isValue ? "T{0} == {1}" : "std::is_same_v<T{0}, {1}>", index, argument.code));
  }
  return format("template <{0}kernlink_support::If<{1}> = nullptr>\n", parameters,
                conditions.empty() ? "true" : llvm::join(conditions, " && "));
}

class HeaderWriter {
public:
  HeaderWriter(const Interface &interface, const Naming &naming)
      : interface(interface), naming(naming) {}

  std::string write() {
    writeIncludes();
    writeLookups();
    for (const auto &[index, kernel] : llvm::enumerate(interface.kernels))
      writeKernel(kernel, index);
    for (const auto &[index, variable] : llvm::enumerate(interface.variables))
      writeVariable(variable, index);
    if (openNamespace.empty())
      enter({});
    return text + "\n} // namespace " + openNamespace + "\n";
  }

private:
  void writeIncludes() {
    for (const std::string &header : interface.libraryHeaders)
      text += "#include <" + header + ">\n";
    std::string includes;
    for (const std::string &header : naming.includes)
      includes += "#include " + header + "\n";
    if (llvm::none_of(interface.variables, std::mem_fn(&BoundVariable::isDefinedByHeader))) {
      text += includes;
      return;
    }
    text += kBeforeDefinitions.str() + includes + kAfterDefinitions.str();
    for (const BoundVariable &variable : interface.variables)
      if (variable.isDefinedByHeader)
        writeWeakening(variable);
    text += "#endif\n";
  }

  void writeWeakening(const BoundVariable &variable) {
    std::string opening;
    for (const std::string &scope : variable.symbol.scopes)
      opening += "namespace " + scope + " { ";
    text += format("{0}extern decltype({1}) {1} __attribute__((weak));{2}\n", opening,
                   variable.symbol.identifier, std::string(variable.symbol.scopes.size(), '}'));
  }

  void writeLookups() {
    text += format("\nnamespace {0} {{\nusing namespace {1};\nKernlinkFind kernlinkFind;\n{2}}\n",
                   naming.privateNamespace, backendFor(interface).space,
                   interface.isDriver() ? kDriverLookups : kRuntimeLookups);
  }

  void enter(const std::vector<std::string> &scopes) {
    std::string wanted = naming.publicNamespace;
    for (const std::string &scope : scopes)
      wanted += "::" + scope;
    if (wanted == openNamespace)
      return;
    if (!openNamespace.empty())
      text += "\n} // namespace " + openNamespace + "\n";
    text += "\nnamespace " + wanted + " {\n";
    openNamespace = wanted;
  }

  void writeKernel(const BoundKernel &kernel, size_t index) {
    enter(kernel.launch.scopes);
    text += commentOn(kernel) + parameterChecks(kernel, Language::Cpp);
    // They are `static` because the default stream is a choice of each source file.
    for (const Function &function : functionsOf(interface, naming, index))
      text += format("{0}static inline {1} {2}\n",
                     templateHead(kernel, function.takesArguments && kernel.deducesArguments),
                     function.head, function.body);
    if (kernel.preset)
      text += conversionGuards(interface, kernel);
    text += format("{0}static constexpr ::KernlinkNeeds {1}({2}) {{ return {3}; }\n",
                   templateHead(kernel, /*hasDefaults=*/false),
                   kernel.helperNames.at(Helper::Needs), kernel.overloadChoice(), needsOf(kernel));
  }

  void writeVariable(const BoundVariable &variable, size_t index) {
    enter(variable.access.scopes);
    const uint64_t size = variable.device.size;
    text += "\n// " + titleOf(variable) + "\n";

    const char *space = interface.isDriver() ? "kernlink_driver" : "kernlink_support";
    const std::string access =
        format("{0}::{1}", space, variable.isManaged() ? "Managed" : "Variable");
    std::string type = format("{0}::Untyped<{1}, {2}u>", space, access, size);
    if (!variable.declaration.empty()) {
      const std::string stored =
          format("kernlink_support::Stored<decltype({0}), {1}u>", variable.declaration, size);
      text += format("static_assert(sizeof({0}) == {1}u,\n"
                     "              \"variable {2} must have {3}, as in the image\");\n",
                     stored, size, nameOf(variable), counted(size, "byte"));
      type = format("{0}<{1}>", access, stored);
    }
    const char *lookup = variable.isManaged() ? "{0}::kernlinkManaged" : "{0}::kernlinkSymbolOf";
    if (interface.isDriver())
      lookup = "{{{0}::kernlinkAddress, {0}::kernlinkRead, {0}::kernlinkWrite}";
    text += format("[[maybe_unused]] constexpr {0} {1}{{{2}, {3}};\n", type, variable.access.name,
                   format(lookup, naming.privateNamespace), index);
  }

  const Interface &interface;
  const Naming &naming;
  std::string text;
  std::string openNamespace;
};

} // namespace

std::string writeHeader(const Interface &interface, const Naming &naming) {
  const std::string where = interface.isC() ? "with " + cName(naming, "") + " before each name,"
                                            : "in namespace " + naming.publicNamespace;
  const bool hasPresets = !interface.kernels.empty() && interface.kernels.front().preset;
  const std::string call =
      format("NAME(grid, {0}stream, arguments...)", hasPresets ? "" : "block, sharedBytes, ");
  return format(kHeaderOpening.data(), where, call) + supportCode(interface) +
         kQuietWarnings.str() +
         (interface.isC() ? cDeclarations(interface, naming)
                          : HeaderWriter(interface, naming).write()) +
         kHeaderClosing.str();
}

} // namespace kernlink::bind
