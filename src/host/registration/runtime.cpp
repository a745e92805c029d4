// The signatures, from CUDA's crt/host_runtime.h and HIP's hip_platform.cpp:
//   H    RegisterFatBinary(wrapper)
//   void RegisterFunction(H, handle, name, name, -1, …)
//   void RegisterVar(H, handle, name, name, isExtern, size, …), and CUDA's RegisterManagedVar
//   void __hipRegisterManagedVar(H, handle, initial, name, size, alignment)
//   void __cudaRegisterLinkedBinary<id>(callback(H), wrapper, …), which the device link defines
#include "host/registration/runtime.h"

#include "formats/signatures.h"
#include "host/machine/cpu.h"

#include <llvm/ADT/StringSwitch.h>

namespace kernlink::host {
namespace {

constexpr uint64_t kHandleBase = 0x7000'0000'0000;
constexpr uint64_t kHandleBytes = 256;

} // namespace

std::optional<Wrapper> wrapperAt(const Program &program, Value address) {
  if (!address || *address % 8 != 0)
    return std::nullopt;
  const Program::Region *region = program.regionAt(*address);
  if (!region || region->isCode())
    return std::nullopt;
  const auto magic = region->bytes.readOr<uint32_t>(*address - region->address, 0);
  if (magic != kCudaWrapperMagic && magic != kHipWrapperMagic && magic != kKpackWrapperMagic)
    return std::nullopt;
  const uint64_t images = program.read(*address + 8, 8).value_or(0);
  if (magic == kKpackWrapperMagic)
    return Wrapper{Wrapper::HipExternal, *address, false};
  if (magic == kHipWrapperMagic)
    return Wrapper{Wrapper::Hip, images, false};
  const Program::Region *home = program.regionAt(images);
  return Wrapper{Wrapper::Cuda, images, home && home->section->name == kLinkInputSection,
                 program.read(*address + 4, 4) == 2};
}

Runtime::Runtime(const Program &program, model::NamePool &names) : program(program), names(names) {
  const elf::SymbolTable &symbols = program.symbols();
  for (uint64_t index = 1; index < symbols.size(); ++index) {
    if (symbols.sectionIndex(index) != 0)
      continue;
    const uint64_t address = program.addressOf(symbols, index);
    const llvm::StringRef name = program.importAt(address).value_or("");
    isImported[0] |= name == "__cudaRegisterFatBinary";
    isImported[1] |= name == "__hipRegisterFatBinary";
    if (name == "__cudaRegisterFunction" || name == "__hipRegisterFunction")
      entryPoints.insert(address);
  }
}

void Runtime::beginConstructor(uint64_t address) {
  constructor = address;
  pathsSplit = false;
  repeatable.clear();
}

std::set<uint64_t> Runtime::registrars() const {
  std::set<uint64_t> found;
  const bool isLinkedIn = llvm::any_of(modules, [](const auto &entry) {
    return !entry.second.isNamed && entry.second.isHandleUsed;
  });
  for (const uint64_t address : llvm::make_first_range(learned))
    if (isLinkedIn)
      found.insert(address);
  return found;
}

Runtime::Recorded *Runtime::moduleOf(Value handle) {
  const uint64_t index = (handle.value_or(0) - kHandleBase) / kHandleBytes;
  return index < handleImages.size() ? &modules[handleImages[index]] : nullptr;
}

bool Runtime::concerns(const std::array<Value, 6> &arguments) const {
  return llvm::any_of(arguments,
                      [&](Value argument) {
                        return (argument.value_or(0) - kHandleBase) / kHandleBytes <
                               handleImages.size();
                      }) ||
         wrapperAt(program, arguments[0]) || wrapperAt(program, arguments[1]);
}

Runtime::Function Runtime::identifyByArguments(const Call &call) const {
  const auto &[first, handle, address, name, fifth, size] = call.arguments;
  if (const std::optional<Wrapper> wrapper = wrapperAt(program, first))
    return wrapper->isLinkInput || isImported[wrapper->kind != Wrapper::Cuda] ? Function::None
                                                                              : Function::Module;
  const uint64_t index = (first.value_or(0) - kHandleBase) / kHandleBytes;
  if (index >= handleImages.size() || modules.at(handleImages[index]).isNamed)
    return Function::None;
  if (truncated(fifth, 4) == UINT32_MAX)
    return Function::Kernel;
  if (address == name && program.stringAt(name) && size && fifth && *truncated(fifth, 4) <= 1)
    return Function::Variable;
  return Function::None;
}

Runtime::Function Runtime::identify(const Call &call) {
  if (std::optional<llvm::StringRef> name = program.importAt(call.target)) {
    if (!name->consume_front("__cudaRegister") && !name->consume_front("__hipRegister"))
      return Function::None;
    return llvm::StringSwitch<Function>(*name)
        .Case("FatBinary", Function::Module)
        .StartsWith("LinkedBinary", Function::LinkedModule)
        .Case("Function", Function::Kernel)
        .Case("Var", Function::Variable)
        .Case("ManagedVar", program.importAt(call.target)->starts_with("__hip")
                                ? Function::ManagedHipVariable
                                : Function::Variable)
        .Default(Function::Other);
  }
  if (const auto known = learned.find(call.target); known != learned.end())
    return known->second;
  const Function function = call.isJump ? Function::None : identifyByArguments(call);
  if (function != Function::None)
    learned[call.target] = function;
  return function;
}

std::optional<Runtime::Reply> Runtime::answer(const Call &call) {
  if (Recorded *recorded = moduleOf(call.arguments[0]))
    recorded->isHandleUsed = true;
  switch (identify(call)) {
  case Function::None:
    return std::nullopt;
  case Function::Module:
    return Reply{registerModule(call.arguments[0], call, model::Loading::Registered)};
  case Function::LinkedModule:
    return Reply{registerModule(call.arguments[1], call, model::Loading::BeforeLink),
                 call.arguments[0]};
  case Function::Kernel:
    entryPoints.insert(call.target);
    callSites.insert(call.returnAddress);
    registerName(call, true, 0);
    break;
  case Function::Variable:
    // An extern variable is defined by another module. Textures, too, have a nonzero here.
    if (truncated(call.arguments[4], 4).value_or(0) == 0)
      registerName(call, false, call.arguments[5]);
    break;
  case Function::ManagedHipVariable:
    registerName(call, false, call.arguments[4]);
    break;
  case Function::Other:
    break;
  }
  return Reply{};
}

Value Runtime::registerModule(Value wrapperAddress, const Call &call, model::Loading loading) {
  const std::optional<Wrapper> wrapper = wrapperAt(program, wrapperAddress);
  if (!wrapper) {
    unresolvedSites.insert(call.returnAddress);
    return std::nullopt;
  }
  const auto [entry, isNew] = modules.try_emplace(wrapper->images);
  Recorded &recorded = entry->second;
  if (isNew) {
    ++progressCount;
    recorded = {.module = {.loading = program.importAt(wrapper->images) ? model::Loading::BeforeLink
                                                                        : loading},
                .constructor = constructor,
                .handle = kHandleBase + handleImages.size() * kHandleBytes,
                .isNamed = program.importAt(call.target).has_value(),
                .isExternal = wrapper->kind == Wrapper::HipExternal};
    handleImages.push_back(wrapper->images);
  }
  return recorded.handle;
}

void Runtime::registerName(const Call &call, bool isKernel, Value size) {
  Recorded *recorded = moduleOf(call.arguments[0]);
  const std::optional<llvm::StringRef> text = program.stringAt(call.arguments[3]);
  if (!recorded || !text || !size) {
    unresolvedSites.insert(call.returnAddress);
    return;
  }
  const model::Name name = names.intern(*text);
  if (pathsSplit && !repeatable.emplace(call.returnAddress, recorded, name.identity()).second)
    return;
  ++progressCount;
  (isKernel ? recorded->module.kernels : recorded->module.variables)
      .push_back({.name = name, .size = *size, .handle = call.arguments[1].value_or(0)});
}

} // namespace kernlink::host
