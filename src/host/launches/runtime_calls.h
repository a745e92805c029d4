#pragma once

#include "host/machine/functions.h"
#include "host/machine/instruction_set.h"

#include <map>
#include <set>
#include <unordered_map>

namespace kernlink::host {

/// Tells which of the runtime's functions a call goes to, whether it is imported or linked in.
class RuntimeCalls {
public:
  enum class Kind : uint8_t {
    None,
    Push,      ///< What `<<<grid, block>>>` calls, before the kernel's stub.
    Pop,       ///< What the stub takes them back with.
    GetKernel, ///< nvcc 13's stubs exchange their handle for another, once.
    Launch,    ///< (handle, grid, block, arguments, shared bytes, …)
    LaunchEx,  ///< (configuration, handle, …)
    ToSymbol,  ///< (symbol, …)
    OfSymbol,  ///< (result, symbol, …)
    Attribute, ///< (handle, attribute, value)
    Exchange,  ///< Gives a handle for the driver, through which attributes can be set too.
    Query,     ///< Tells what the GPU has.
    Other
  };

  /// `registrars` are the functions that the constructors were seen to register through.
  RuntimeCalls(const Program &program, InstructionSet &instructions, const Functions &functions,
               const std::set<uint64_t> &registrars);

  /// For another thread.
  RuntimeCalls(const RuntimeCalls &other, InstructionSet &instructions)
      : program(other.program), instructions(instructions), functions(other.functions),
        nameless(other.nameless) {}

  bool isLinkedIn() const { return !nameless.empty(); }
  Kind kindOf(uint64_t callee, const Arguments &arguments);
  /// Looks closer than `kindOf` can afford to at every call.
  bool isLaunch(uint64_t callee) const;
  /// Empty if it is not the runtime's, or is one of `namelessFunctions`.
  llvm::StringRef nameOf(uint64_t callee);
  /// The linked-in functions that only generated code calls.
  const std::set<uint64_t> &namelessFunctions() const { return nameless; }
  /// The functions that may be `Push`.
  std::set<uint64_t> pushers() const;
  /// The public functions that are of a kind from `Launch` to `Query`.
  std::map<uint64_t, Kind> publicFunctions();
  /// Those that may be the linked-in runtime's.
  std::vector<uint64_t> nearbyFunctions() const;

private:
  llvm::StringRef profiledName(uint64_t address) const;

  const Program &program;
  InstructionSet &instructions;
  const Functions &functions;
  std::set<uint64_t> nameless;
  std::unordered_map<uint64_t, llvm::StringRef> names;
};

} // namespace kernlink::host
