// This follows the launchers in Triton's backends/nvidia/driver.py and backends/amd/driver.py.
#include "bind/write/preset_text.h"

#include "bind/write/backend.h"
#include "bind/write/runtime_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

std::vector<std::string> refusalsOf(const BoundKernel &kernel, bool isC) {
  std::vector<std::string> conditions;
  for (const BoundParameter &parameter : kernel.parameters) {
    const char *number = parameter.kind != model::ParameterKind::Pointer ? "{0}"
                         : isC ? "(uintptr_t){0}"
                               : "reinterpret_cast<uintptr_t>({0})";
    if (parameter.isRequired)
      conditions.push_back("!" + parameter.name);
    if (parameter.divisor > 1)
      conditions.push_back(format(number, parameter.name) + format(" % {0}", parameter.divisor));
  }
  return conditions;
}

} // namespace

std::string presetStatements(const Interface &interface, const BoundKernel &kernel,
                             const std::string &given, bool isNode) {
  const Preset &preset = *kernel.preset;
  const char *scope = interface.isC() ? "" : "::";
  std::string text = format("  {0}KernlinkLaunch filled = {1};\n", scope, given);
  std::vector<std::string> refusals = refusalsOf(kernel, interface.isC());
  std::string scaling;
  for (const auto [axis, length] : llvm::zip(llvm::StringRef("xyz"), kernel.bounds.cluster)) {
    if (length > 1) {
      refusals.push_back(format("filled.grid.{0} > UINT32_MAX / {1}", axis, length));
      scaling += format("  filled.grid.{0} *= {1};\n", axis, length);
    }
  }
  if (!refusals.empty())
    text += format("  if ({0})\n    return {1}{2};\n", llvm::join(refusals, " ||\n      "), scope,
                   backendFor(interface).invalidValue);
  if (!isNode)
    text += format(
        "  if (!filled.grid.x || !filled.grid.y || !filled.grid.z)\n    return {0}{1};\n", scope,
        interface.isDriver() && !interface.isHip() ? "CUDA_SUCCESS"
                                                   : forVendor("gpuSuccess", interface.vendor));
  text += scaling;
  if (preset.sharedBytes > 0)
    text += format("  if (filled.sharedBytes < {0})\n    filled.sharedBytes = {0};\n",
                   preset.sharedBytes);
  text += preset.isCooperative ? "  filled.cooperative = true;\n" : "";
  text += preset.isDependent ? "  filled.dependent = true;\n" : "";
  return text;
}

std::string conversionGuards(const Interface &interface, const BoundKernel &kernel) {
  std::vector<std::string> conditions;
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters))
    if (parameter.kind == model::ParameterKind::Signed)
      conditions.push_back(format("std::is_floating_point_v<kernlink_support::Parameter<"
                                  "kernlink_support::Parameters<T0...>, {0}>>",
                                  index));
  if (conditions.empty())
    return "";
  const std::string head =
      format("template <class... T0, kernlink_support::If<\n    {0}> = nullptr>\n",
             llvm::join(conditions, " ||\n    "));
  const char *reason = "= delete; // It would truncate a number.\n";
  return format("{0}void {1}(dim3, {2}, T0...) {4}{0}void {3}(const ::KernlinkLaunch &, T0...) {4}",
                head, kernel.launch.name, forVendor("gpuStream_t", interface.vendor),
                kernel.helperNames.at(Helper::Launch), reason);
}

} // namespace kernlink::bind
