#pragma once

#include "host/machine/instruction_set.h"
#include "host/registration/runtime.h"

namespace kernlink::host {

/// Interprets constructors. A branch on an unknown value is followed both ways, once.
class Explorer {
public:
  /// How many instructions a function may run without registering anything, by its call depth.
  /// Calls deeper than the list is long are not followed.
  using Patience = llvm::ArrayRef<uint64_t>;

  Explorer(const Program &program, InstructionSet &instructions, Runtime &runtime);

  void runConstructor(uint64_t address, Patience itsPatience);

  /// Where we stopped following a function that was registering: there may have been more.
  const std::set<uint64_t> &abandonedAt() const { return abandoned; }
  /// The other sides of the known branches in functions that were registering.
  const std::set<uint64_t> &branchesNotTaken() const { return notTaken; }

private:
  struct Path {
    uint64_t address;
    Cpu cpu;
    uint64_t lastProgress = 0; ///< The step at which this path last registered something.
  };
  struct Activation;

  /// The state in which the function returns. Nothing if it never does.
  std::optional<Cpu> run(uint64_t address, Cpu cpu, unsigned depth, uint64_t returnAddress);
  void follow(Path path, Activation &activation);
  bool branch(const Step &step, Path &path, Activation &activation);
  /// False if the callee does not return.
  bool call(Cpu &cpu, Value target, uint64_t returnAddress, unsigned depth);
  bool callImport(Cpu &cpu, llvm::StringRef name, uint64_t returnAddress, unsigned depth);
  bool callInternal(Cpu &cpu, uint64_t target, uint64_t returnAddress, unsigned depth);
  bool askRuntime(Cpu &cpu, uint64_t target, uint64_t returnAddress, unsigned depth, bool isJump);

  const Program &program;
  InstructionSet &instructions;
  const CallingConvention &convention;
  Runtime &runtime;
  Patience patience;

  Stores globals;
  uint64_t steps = 0;
  uint64_t maxSteps = 0;
  uint64_t lastProgress = 0;
  uint64_t splits = 0;
  std::map<uint64_t, uint64_t> resolvedTargets;
  std::set<uint64_t> barrenFunctions;
  std::set<uint64_t> abandoned;
  std::set<uint64_t> notTaken;
};

} // namespace kernlink::host
