#include "host/shared_symbols.h"
#include "host/registration/device_link.h"

#include <unordered_map>

namespace kernlink::host {
namespace {

using namespace llvm::ELF;

class Exports {
public:
  Exports(const Program &program, model::NamePool &names)
      : program(program), symbols(program.symbols()), names(names),
        versions(elf::definedVersions(program.sections())),
        bindsItself(!program.isObject() && elf::bindsItself(program.sections())) {}

  bool has(uint64_t index) const {
    return symbols[index].getBinding() != STB_LOCAL && symbols.sectionIndex(index) != 0;
  }

  llvm::StringRef nameOf(uint64_t index) const {
    return llvm::expectedToOptional(symbols.name(symbols[index])).value_or("");
  }

  /// `likelyName` spares the pool a lookup.
  model::Export at(uint64_t index, model::Name likelyName = {}) const {
    const std::string_view name = nameOf(index);
    const std::string_view version = versions.of(index);
    return {name == likelyName.view() ? likelyName : names.intern(name),
            version.empty() ? model::Name() : names.intern(version),
            program.isBoundByName(index) && !bindsItself &&
                (symbols[index].st_other & 3) == STV_DEFAULT};
  }

private:
  const Program &program;
  const elf::SymbolTable &symbols;
  model::NamePool &names;
  elf::SymbolVersions versions;
  bool bindsItself;
};

/// These answer the same in every copy of the runtime, or act on the driver's objects alone.
bool needsItsOwnRuntime(llvm::StringRef name) {
  return name.starts_with("cudaLaunch") || name.starts_with("cudaFunc") ||
         name.starts_with("cudaOccupancy") || name.contains("Symbol") ||
         name.contains("KernelNode") || name.ends_with("LastError");
}

/// For each function that calls the file's own copy of the runtime, the call that matters.
std::unordered_map<uint64_t, llvm::StringRef> runtimeCallers(HostCode &code,
                                                             const std::set<uint64_t> &exported) {
  // Unoptimized, the templates of CUDA's headers are local functions of about this size.
  constexpr uint64_t kWrapperBytes = 256;
  std::unordered_map<uint64_t, llvm::StringRef> callers;
  std::set<uint64_t> wrappers;
  const std::vector<uint64_t> nearby = code.runtime.nearbyFunctions();
  code.findReferences({nearby.begin(), nearby.end()}, [&](uint64_t place, uint64_t callee) {
    const Functions::Range caller = code.functions.around(place);
    if (code.runtime.namelessFunctions().contains(callee)) {
      callers[caller.start] = "<<<>>>";
    } else if (needsItsOwnRuntime(code.runtime.nameOf(callee))) {
      callers.try_emplace(caller.start, code.runtime.nameOf(callee));
      if (caller.size() != 0 && caller.size() <= kWrapperBytes && !exported.contains(caller.start))
        wrappers.insert(caller.start);
    }
  });
  code.findReferences(wrappers, [&](uint64_t place, uint64_t wrapper) {
    callers.try_emplace(code.functions.around(place).start, callers.at(wrapper));
  });
  return callers;
}

} // namespace

void nameExports(const Program &program, llvm::ArrayRef<model::Registration *> registrations,
                 model::NamePool &names) {
  const Exports exports(program, names);
  std::unordered_map<uint64_t, uint64_t> visible;
  for (uint64_t index = 1; index < program.symbols().size(); ++index)
    if (exports.has(index))
      visible.try_emplace(program.addressOf(program.symbols(), index), index);
  for (model::Registration *registration : registrations)
    if (const auto symbol = visible.find(registration->handle); symbol != visible.end())
      registration->exported = exports.at(symbol->second, registration->name);
}

std::vector<model::SharedFunction>
sharedFunctions(HostCode &code, llvm::ArrayRef<FollowedLaunch> launches, model::NamePool &names) {
  const Exports exports(code.program, names);
  const elf::SymbolTable &symbols = code.program.symbols();
  std::multimap<uint64_t, uint64_t> launched;
  for (const FollowedLaunch &launch : launches)
    launched.emplace(launch.function, launch.handle);
  std::set<uint64_t> weak;
  for (uint64_t index = 1; index < symbols.size(); ++index)
    if (exports.has(index) && symbols[index].getType() == STT_FUNC &&
        symbols[index].getBinding() == STB_WEAK)
      weak.insert(symbols[index].st_value);
  std::unordered_map<uint64_t, llvm::StringRef> callers;
  if (!weak.empty())
    callers = runtimeCallers(code, weak);
  std::vector<model::SharedFunction> shared;
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    const elf::Symbol symbol = symbols[index];
    if (!exports.has(index) || symbol.getType() != STT_FUNC)
      continue;
    model::SharedFunction function{.registersDeviceLink =
                                       exports.nameOf(index).starts_with(kLinkedRegistrar)};
    if (symbol.getBinding() == STB_WEAK) {
      function.runtimeCall = callers[symbol.st_value].str();
      llvm::append_range(function.launchedHandles, llvm::make_second_range(llvm::make_range(
                                                       launched.equal_range(symbol.st_value))));
    }
    if (!function.registersDeviceLink && function.runtimeCall.empty() &&
        function.launchedHandles.empty())
      continue;
    function.exported = exports.at(index);
    shared.push_back(std::move(function));
  }
  return shared;
}

} // namespace kernlink::host
