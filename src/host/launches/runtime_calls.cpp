// NVIDIA's static runtime is one object, whose functions have no symbols once a file is stripped.
// Those that generated code calls stand together, right after the ones that register. Each public
// one gives its own name to profilers.
#include "host/launches/runtime_calls.h"

#include "support/limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace kernlink::host {
namespace {

bool isRuntimeName(llvm::StringRef name) {
  name.consume_front("__");
  return (name.consume_front("cuda") || name.consume_front("hip")) && !name.empty() &&
         llvm::isUpper(name[0]) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

RuntimeCalls::Kind kindByName(llvm::StringRef name) {
  using enum RuntimeCalls::Kind;
  if (name.empty())
    return None;
  const bool isInternal = name.consume_front("__");
  if (!name.consume_front("cuda") && !name.consume_front("hip"))
    return Other;
  // What follows an underscore chooses a default stream or a version.
  name = name.split('_').first;
  if (isInternal)
    return llvm::StringSwitch<RuntimeCalls::Kind>(name)
        .Case("PushCallConfiguration", Push)
        .Case("PopCallConfiguration", Pop)
        .Case("GetKernel", GetKernel)
        .Default(Other);
  return llvm::StringSwitch<RuntimeCalls::Kind>(name)
      .Cases({"LaunchKernel", "LaunchCooperativeKernel", "ExtLaunchKernel"}, Launch)
      .Case("LaunchKernelExC", LaunchEx)
      .Cases({"MemcpyToSymbol", "MemcpyToSymbolAsync"}, ToSymbol)
      .Cases({"MemcpyFromSymbol", "MemcpyFromSymbolAsync", "GetSymbolAddress", "GetSymbolSize"},
             OfSymbol)
      .Case("FuncSetAttribute", Attribute)
      .Cases({"GetFuncBySymbol", "GetKernel"}, Exchange)
      .StartsWith("GetDeviceProperties", Query)
      .Case("DeviceGetAttribute", Query)
      .StartsWith("Occupancy", Query)
      .Default(Other);
}

} // namespace

RuntimeCalls::RuntimeCalls(const Program &program, InstructionSet &instructions,
                           const Functions &functions, const std::set<uint64_t> &registrars)
    : program(program), instructions(instructions), functions(functions) {
  constexpr uint64_t kNamelessFunctions = 12;
  constexpr uint64_t kNamelessBytes = 4096;
  if (registrars.empty() || program.importAt(*registrars.begin()))
    return;
  const uint64_t first = *registrars.begin();
  nameless.insert(first);
  // Microsoft's linker has them by their names, which puts six before the first that registers.
  const uint64_t index = functions.after(first) - (program.isForWindows() ? 7 : 0);
  for (uint64_t count = 0; count < kNamelessFunctions; ++count)
    if (const uint64_t start = functions[index + count].start;
        llvm::AbsoluteDifference(start, first) < kNamelessBytes && !registrars.contains(start))
      nameless.insert(start);
}

RuntimeCalls::Kind RuntimeCalls::kindOf(uint64_t callee, const Arguments &arguments) {
  if (!nameless.contains(callee))
    return kindByName(nameOf(callee));
  const bool isByAddress = instructions.convention().passesShapesByAddress;
  if (isByAddress && Cpu::isOnStack(arguments[0]) && !Cpu::isOnStack(arguments[2]))
    return Cpu::isOnStack(arguments[1]) ? Kind::Push : Kind::Other;
  if (Cpu::isOnStack(arguments[0]))
    return Cpu::isOnStack(arguments[1]) ? Kind::Pop : Kind::Other;
  const Program::Region *second = program.regionAt(arguments[1].value_or(0));
  const Program::Region *first = program.regionAt(arguments[0].value_or(0));
  if (second && second->isCode() && first && !first->isCode())
    return Kind::GetKernel;
  return isByAddress ? Kind::Other : Kind::Push;
}

bool RuntimeCalls::isLaunch(uint64_t callee) const {
  const std::optional<llvm::StringRef> imported = program.importAt(callee);
  return kindByName(imported ? *imported : profiledName(callee)) == Kind::Launch;
}

llvm::StringRef RuntimeCalls::nameOf(uint64_t callee) {
  const auto [known, isNew] = names.try_emplace(callee);
  if (!isNew)
    return known->second;
  llvm::StringRef name = program.importAt(callee).value_or("");
  if (name.empty() && isLinkedIn() && callee - *nameless.begin() < kMiB)
    name = profiledName(callee);
  return known->second = isRuntimeName(name) ? name : "";
}

/// It comes within the first instructions. CUDA 13 takes the name's address; 11 and 12 load it
/// into a vector register.
llvm::StringRef RuntimeCalls::profiledName(uint64_t address) const {
  const Functions::Range range = functions.around(address);
  Stores none;
  Cpu cpu(program, none);
  Step step{Step::Next, address};
  for (int count = 0; count < 200 && step.kind != Step::Stop; ++count) {
    if (range.start == address && !range.holds(step.next))
      break;
    step = instructions.execute(cpu, program.bytesAt(step.next), step.next);
    for (const Value value :
         llvm::concat<const Value>(cpu.registers, llvm::ArrayRef(cpu.vectorLoad)))
      if (value && program.bytesAt(*value).startsWith("cuda"))
        return program.stringAt(value).value_or("");
  }
  return "";
}

std::set<uint64_t> RuntimeCalls::pushers() const {
  std::set<uint64_t> found = nameless;
  const elf::SymbolTable &symbols = program.symbols();
  for (uint64_t index = 1; index < symbols.size(); ++index)
    if (const uint64_t address = program.addressOf(symbols, index);
        symbols.sectionIndex(index) == 0 &&
        kindByName(program.importAt(address).value_or("")) == Kind::Push)
      found.insert(address);
  return found;
}

std::map<uint64_t, RuntimeCalls::Kind> RuntimeCalls::publicFunctions() {
  std::vector<uint64_t> addresses = nearbyFunctions();
  const elf::SymbolTable &symbols = program.symbols();
  for (uint64_t index = 1; index < symbols.size(); ++index)
    if (symbols.sectionIndex(index) == 0)
      addresses.push_back(program.addressOf(symbols, index));
  std::map<uint64_t, Kind> found;
  for (const uint64_t address : addresses)
    if (const Kind kind = kindByName(nameOf(address)); kind >= Kind::Launch && kind <= Kind::Query)
      found[address] = kind;
  return found;
}

std::vector<uint64_t> RuntimeCalls::nearbyFunctions() const {
  std::vector<uint64_t> starts;
  for (uint64_t index = isLinkedIn() ? functions.after(*nameless.begin()) : functions.size();
       index < functions.size() && functions[index].start - *nameless.begin() < kMiB; ++index)
    starts.push_back(functions[index].start);
  return starts;
}

} // namespace kernlink::host
