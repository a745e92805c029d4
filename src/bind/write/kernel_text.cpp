#include "bind/write/kernel_text.h"

#include "bind/cpp_text.h"
#include "bind/write/backend.h"
#include "bind/write/preset_text.h"
#include "bind/write/runtime_text.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

constexpr size_t kMaxTitleLength = 500;

struct KindRule {
  const char *allowed; ///< Flags, as KERNLINK_KIND gives them.
  const char *demand;
};

std::optional<KindRule> kindRuleOf(const BoundParameter &parameter) {
  using enum model::ParameterKind;
  switch (parameter.kind) {
  case Pointer:
    if (parameter.size != sizeof(uint64_t)) // No pointer of the host's would fit.
      return std::nullopt;
    return KindRule{"KERNLINK_POINTER", "be a pointer"};
  case Integer:
    if (parameter.size == sizeof(uint64_t))
      return KindRule{"(KERNLINK_POINTER | KERNLINK_INTEGER)", "be a pointer or an integer"};
    // PTX's 16-bit words also carry half-precision numbers.
    if (parameter.size == sizeof(uint16_t))
      return std::nullopt;
    [[fallthrough]];
  case Signed:
  case Unsigned:
    return KindRule{"KERNLINK_INTEGER", "be an integer"};
  case Float:
    return KindRule{"KERNLINK_FLOAT", "be a floating-point number"};
  case NotPointer:
    return KindRule{"(KERNLINK_INTEGER | KERNLINK_FLOAT)", "not be a pointer"};
  case LocalPointer:
    return KindRule{"KERNLINK_INTEGER", "be an integer, the size of the local memory"};
  case Unknown:
  case Aggregate:
    break;
  }
  return std::nullopt;
}

/// The kernel's own parameters, each after a comma, and the array of their addresses.
std::pair<std::string, std::string> argumentsOf(const BoundKernel &kernel, bool isC) {
  std::string parameters;
  std::string locals;
  std::string addresses;
  for (const auto &[at, parameter] : llvm::enumerate(kernel.parameters)) {
    std::string name = parameter.name.empty() ? format("a{0}", at + 1) : parameter.name;
    if (parameter.isSuppliedNull) {
      locals += "  const void *" + name + " = KERNLINK_NULL;\n";
      addresses += "&" + name + ", ";
    } else if (isC && parameter.cType.code.empty()) {
      name = format("pointerTo{0}Bytes_{1}", parameter.size, name);
      parameters += ",\n    const void *" + name;
      addresses += name + ", ";
    } else if (!isC && parameter.isClass) {
      parameters += format(",\n    const {0} &{1}", parameter.type, name);
      addresses += "__builtin_addressof(" + name + "), ";
    } else {
      parameters += ",\n    " + declarator(isC ? parameter.cType.code : parameter.type, name);
      addresses += "&" + name + ", ";
    }
  }
  return {parameters, locals + "  const void *arguments[] = {" + addresses + "KERNLINK_NULL};\n"};
}

} // namespace

std::string titleOf(const BoundKernel &kernel) {
  const Symbol &symbol = kernel.symbol;
  std::string parameters = symbol.parameterText;
  if (!symbol.parameters) {
    const auto written = llvm::map_range(kernel.parameters, [](const BoundParameter &p) {
      return p.text.empty() ? counted(p.size, "byte") : p.text;
    });
    parameters = llvm::join(written, ", ");
  }
  const std::string title =
      symbol.qualifiedName() + symbol.templateArgumentText + "(" + parameters + ")";
  // It is repeated for each parameter, and a template's can run to many kilobytes.
  return escaped(title.size() > kMaxTitleLength ? title.substr(0, kMaxTitleLength) + "..." : title);
}

std::string commentOn(const BoundKernel &kernel) {
  if (!kernel.preset)
    return "\n// " + titleOf(kernel) + "\n";
  std::string text = format("\n// Triton's {0}, with {1} and {2} of shared memory.\n",
                            escaped(kernel.deviceName), counted(kernel.bounds.maxThreads, "thread"),
                            counted(kernel.preset->sharedBytes, "byte"));
  for (const std::string &origin : kernel.preset->origins)
    text += "// For " + escaped(origin) + ".\n";
  for (const BoundParameter &parameter : kernel.parameters)
    if (!parameter.isSuppliedNull)
      text += "//   " + escaped(parameter.text) + "\n";
  return text;
}

std::string nameOf(const BoundVariable &variable) {
  return escaped(variable.symbol.qualifiedName() + variable.symbol.templateArgumentText);
}

std::string titleOf(const BoundVariable &variable) {
  constexpr const char *kMemoryWords[] = {"__device__", "__constant__", "__managed__"};
  return format("{0} {1}, {2}", kMemoryWords[static_cast<int>(variable.device.memory)],
                nameOf(variable), counted(variable.device.size, "byte"));
}

std::string parameterChecks(const BoundKernel &kernel, Language language) {
  const bool isC = language == Language::C;
  const std::string name = kernel.symbol.parameters ? titleOf(kernel) : escaped(kernel.deviceName);
  std::string text;
  if (!kernel.declaration.empty() && !isC)
    text += format("static_assert({0}::count == {1}, // Declared by a --header file.\n"
                   "              \"kernel {2} has {3} in the image, but not in the header\");\n",
                   declaredParameters(kernel), kernel.parameters.size(), name,
                   counted(kernel.parameters.size(), "parameter"));
  for (const auto &[at, parameter] : llvm::enumerate(kernel.parameters)) {
    const std::string &type = isC ? parameter.cType.code : parameter.heldType;
    if (parameter.heldType.empty() || type.empty())
      continue;
    const auto require = [&](const std::string &condition, const std::string &demand) {
      text += format(
          "static_assert({0},{1}\n"
          "              \"kernel {2}: parameter {3}{4} must {5}, as in the image\");\n",
          condition, parameter.isClass ? " // Declared by a library or a --header file." : "", name,
          at + 1, parameter.text.empty() ? "" : " (" + escaped(parameter.text) + ")", demand);
    };
    require(format("sizeof({0}) == {1}", type, parameter.size),
            "have " + counted(parameter.size, "byte"));
    if (const std::optional<KindRule> rule = kindRuleOf(parameter); rule && parameter.isHeldByKind)
      require(format("(KERNLINK_KIND({0}) & {1}) != 0", type, rule->allowed), rule->demand);
  }
  return text;
}

std::string cName(const Naming &naming, const std::string &name) {
  return toIdentifier(naming.publicNamespace) + "_" + name;
}

std::vector<Function> functionsOf(const Interface &interface, const Naming &naming, size_t index) {
  const BoundKernel &kernel = interface.kernels[index];
  const Backend backend = backendFor(interface);
  const bool isC = interface.isC();
  // In C++ a kernel may have the name of a type, and would hide it.
  const auto global = [&](llvm::StringRef type) { return ((isC ? "" : "::") + type).str(); };
  const auto named = [&](const std::string &name) { return isC ? cName(naming, name) : name; };
  const std::string space = isC ? "" : backend.space.str() + "::";
  const std::string own = isC ? "" : naming.privateNamespace + "::";
  const std::string which = format("{0}kernlinkFind, {1}", own, index);
  const std::string error = global(backend.error);
  const std::string node = global(backend.node);
  const std::string launch = "const " + global(isC ? "KernlinkLaunch *" : "KernlinkLaunch &");
  const std::string launchAddress = kernel.preset ? "&filled" : isC ? "launch" : "&launch";
  const std::string stream = forVendor("gpuStream_t stream", interface.vendor);
  const auto [parameters, array] = argumentsOf(kernel, isC);
  const auto fill = [&](const std::string &given, bool isNode) {
    return kernel.preset ? presetStatements(interface, kernel, given, isNode) : "";
  };
  const std::string given = isC ? "*launch" : "launch";

  std::vector<Function> functions;
  const auto add = [&](const std::string &name, const std::string &leading,
                       const std::string &opening, const char *callee, const std::string &passed) {
    functions.push_back({format("{0} {1}({2}{3})", error, named(name), leading, parameters),
                         format("{{\n{0}  return {1}{2}({3}, {4}, arguments);\n}", opening + array,
                                space, callee, which, passed)});
  };
  if (kernel.preset)
    add(kernel.launch.name, "dim3 grid, " + stream,
        fill("{grid, {0, 0, 0}, 0, stream, {0, 0, 0}, false, false}", /*isNode=*/false),
        "kernlinkLaunch", launchAddress);
  else
    add(kernel.launch.name,
        format("dim3 grid, dim3 block, {0} sharedBytes, {1}", global("size_t"), stream), "",
        "kernlinkLaunchPlain", "grid, block, sharedBytes, stream");
  add(kernel.helperNames.at(Helper::Launch), launch + "launch", fill(given, /*isNode=*/false),
      "kernlinkLaunch", launchAddress);
  add(kernel.helperNames.at(Helper::AddNode),
      format("{0} *node, {1} graph,\n    const {0} *after, {2} afterCount, {3}launch", node,
             global(backend.graph), global("size_t"), launch),
      fill(given, /*isNode=*/true), "kernlinkAddNode",
      "node, graph, after, afterCount, " + launchAddress);
  add(kernel.helperNames.at(Helper::UpdateNode),
      format("{0} exec, {1} node,\n    {2}launch", global(backend.graphExec), node, launch),
      fill(given, /*isNode=*/true), "kernlinkUpdateNode", "exec, node, " + launchAddress);

  const std::string handle = named(kernel.helperNames.at(Helper::Handle));
  const std::string choice = kernel.overloadChoice();
  if (interface.isDriver())
    functions.push_back({format("{0} {1}({2}{3} *handle)", error, handle,
                                choice.empty() ? "" : choice + ", ", global(backend.handle)),
                         format("{{ return {0}kernlinkGetHandle({1}, handle); }", space, which),
                         /*takesArguments=*/false});
  else
    functions.push_back({format("const void *{0}({1})", handle, isC ? "void" : choice),
                         format("{{ return {0}kernlinkHandleOf({1}); }", own, index),
                         /*takesArguments=*/false});
  return functions;
}

} // namespace kernlink::bind
