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

/// Finds the functions that call the file's own copy of the runtime.
class RuntimeCallers {
public:
  explicit RuntimeCallers(HostCode &code) : code(code) {
    for (const uint64_t start : code.runtime.nearbyFunctions())
      nearby.insert(start);
  }

  /// The runtime's function that matters, or nothing.
  llvm::StringRef calledBy(uint64_t address, uint64_t size) {
    llvm::StringRef found;
    code.instructions.findReferences(
        ByteView(code.program.bytesAt(address).text().take_front(size)), address, nearby,
        [&](uint64_t, uint64_t callee) {
          if (code.runtime.namelessFunctions().contains(callee))
            found = "<<<>>>";
          else if (found.empty() && needsItsOwnRuntime(code.runtime.nameOf(callee)))
            found = code.runtime.nameOf(callee);
        });
    return found.empty() && size <= kMaxWalkedBytes ? throughWrappers(address) : found;
  }

private:
  static constexpr uint64_t kMaxWalkedBytes = 1024;
  static constexpr uint64_t kMaxWrapperBytes = 256;

  /// Unoptimized, the templates of CUDA's headers are small local functions.
  llvm::StringRef throughWrappers(uint64_t address) {
    if (walksLeft == 0)
      return "";
    --walksLeft;
    for (const SeenCall &call :
         code.walker.callsOf(code.functions.around(address)).value_or(std::vector<SeenCall>())) {
      const Functions::Range wrapper = code.functions.around(call.target.value_or(0));
      if (wrapper.size() == 0 || wrapper.size() > kMaxWrapperBytes)
        continue;
      llvm::StringRef found;
      code.instructions.findReferences(
          ByteView(code.program.bytesAt(wrapper.start).text().take_front(wrapper.size())),
          wrapper.start, nearby, [&](uint64_t, uint64_t callee) {
            if (needsItsOwnRuntime(code.runtime.nameOf(callee)))
              found = code.runtime.nameOf(callee);
          });
      if (!found.empty())
        return found;
    }
    return "";
  }

  HostCode &code;
  AddressSet nearby;
  unsigned walksLeft = 256;
};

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
  RuntimeCallers callers(code);
  uint64_t bytesLeft = 2 * code.program.codeBytes(); // Symbols may overlap.
  std::vector<model::SharedFunction> shared;
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    const elf::Symbol symbol = symbols[index];
    if (!exports.has(index) || symbol.getType() != STT_FUNC)
      continue;
    model::SharedFunction function{.registersDeviceLink =
                                       exports.nameOf(index).starts_with(kLinkedRegistrar)};
    if (symbol.getBinding() == STB_WEAK && symbol.st_size <= bytesLeft) {
      bytesLeft -= symbol.st_size;
      if (code.runtime.isLinkedIn())
        function.runtimeCall = callers.calledBy(symbol.st_value, symbol.st_size).str();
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
