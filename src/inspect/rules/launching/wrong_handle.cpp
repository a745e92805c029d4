#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

/// Whether we know every address that the file registers.
bool knowsAllHandles(const model::Binary &binary) {
  return binary.unresolvedCalls == 0 && binary.unchecked.empty() &&
         llvm::all_of(binary.modules, [](const model::Module &module) {
           return llvm::all_of(
               llvm::concat<const model::Registration>(module.kernels, module.variables),
               [](const model::Registration &entry) { return entry.handle != 0; });
         });
}

/// A module that awaits the device link is in a table, which no constructor reads yet.
bool isRegistered(const model::StrayAddress &stray, const model::Binary &binary) {
  return llvm::any_of(binary.modules, [&](const model::Module &module) {
    return std::ranges::count(stray.isLaunched ? module.kernels : module.variables, stray.address,
                              &model::Registration::handle) != 0;
  });
}

std::string subjectOf(const model::StrayAddress &stray) {
  if (stray.address == 0)
    return "an address on the stack";
  return stray.symbol.empty() ? format("the address {0:x}", stray.address)
                              : shortName(stray.symbol);
}

const char *runtimeErrorOf(const model::StrayAddress &stray) {
  if (llvm::StringRef(stray.runtimeFunction).starts_with("hip"))
    return stray.isLaunched ? "hipErrorInvalidDeviceFunction (98)" : "hipErrorInvalidSymbol (13)";
  return stray.isLaunched ? "\"invalid device function\" (98)" : "\"invalid device symbol\" (13)";
}

} // namespace

void wrongHandle(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const model::Binary &binary : file.file.binaries) {
    if (binary.strayAddresses.empty() || file.isNarrowed || !knowsAllHandles(binary))
      continue;
    std::set<std::pair<uint64_t, bool>> told;
    for (const model::StrayAddress &stray : binary.strayAddresses) {
      if (!told.emplace(stray.address, stray.isLaunched).second || isRegistered(stray, binary))
        continue;
      model::Finding &finding =
          findings.emplace_back(file.finding(model::Severity::Error, &binary));
      finding.message = format("{0} is given {1}, which is no {2}", stray.runtimeFunction,
                               subjectOf(stray), stray.isLaunched ? "kernel" : "device variable");
      finding.notes.push_back("called at " + placePhrase(stray.place));
      if (stray.symbol.empty())
        finding.subject = stray.runtimeFunction;
      else
        (stray.isLaunched ? finding.kernels : finding.variables).push_back(stray.symbol);
      finding.runtimeError = runtimeErrorOf(stray);
      if (stray.address == 0)
        finding.fix = "pass it by its name alone, without &";
      else
        finding.fix = stray.isLaunched ? "pass the __global__ function itself"
                                       : "declare it __device__ or __constant__, and pass it whole";
    }
  }
}

} // namespace kernlink::rules
