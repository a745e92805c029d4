#pragma once

#include "host/machine/cpu.h"

namespace kernlink::host {

using Arguments = std::array<Value, 6>;

/// Where a call has its arguments, and what it leaves alone.
struct CallingConvention {
  /// At a call, or else at a jump that stands for one.
  Arguments argumentsIn(const Cpu &cpu, bool isJump = false) const;

  /// Gives the grid and the block, which follow `leading` other arguments, two places each.
  Arguments withShapesByValue(const Cpu &cpu, const Arguments &given, unsigned leading) const;

  /// The low half of the argument that comes after those six, in the same form.
  Value seventhArgument(const Cpu &cpu, const Arguments &given, bool isJump) const;

  /// Leaves the registers as a callee that we did not follow would.
  void finishCall(Cpu &cpu, Value returned) const;

  /// Registers. Later arguments are on the stack, after a spare word for each of these.
  llvm::ArrayRef<uint8_t> arguments;
  uint8_t result;
  uint8_t stackPointer;
  uint32_t preserved;         ///< One bit for each register that a callee must restore.
  uint8_t returnAddressBytes; ///< What a call pushes.
  bool passesShapesByAddress = false;
  std::optional<uint8_t> seventhRegister = {};
};

} // namespace kernlink::host
