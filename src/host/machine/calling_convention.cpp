#include "host/machine/calling_convention.h"

namespace kernlink::host {

Arguments CallingConvention::argumentsIn(const Cpu &cpu, bool isJump) const {
  Arguments values;
  for (const auto [value, reg] : llvm::zip(values, arguments))
    value = cpu.registers[reg];
  // The stack keeps an earlier call's arguments, but a call that has so many sets registers too.
  const Value stack = cpu.registers[stackPointer];
  if (!stack || llvm::all_of(llvm::drop_begin(values), std::logical_not()))
    return values;
  for (size_t index = arguments.size(); index < values.size(); ++index) {
    const uint64_t place = *stack + (isJump ? returnAddressBytes : 0) + 8 * index;
    const Value word = cpu.load(place, 8);
    values[index] = word ? word : cpu.load(place, 4); // An int leaves the upper half as it was.
  }
  return values;
}

Arguments CallingConvention::withShapesByValue(const Cpu &cpu, const Arguments &given,
                                               unsigned leading) const {
  if (!passesShapesByAddress)
    return given;
  Arguments values;
  for (size_t from = 0, to = 0; to < values.size(); ++from) {
    if (from == leading || from == leading + 1) {
      values[to++] = cpu.load(given[from], 8);
      values[to++] = cpu.load(compute(Operation::Add, given[from], 8, 8), 4);
    } else {
      values[to++] = given[from];
    }
  }
  return values;
}

Value CallingConvention::seventhArgument(const Cpu &cpu, const Arguments &given,
                                         bool isJump) const {
  if (passesShapesByAddress || seventhRegister)
    return truncated(seventhRegister ? cpu.registers[*seventhRegister] : given[4], 4);
  return cpu.load(
      compute(Operation::Add, cpu.registers[stackPointer], isJump ? returnAddressBytes : 0, 8), 4);
}

void CallingConvention::finishCall(Cpu &cpu, Value returned) const {
  for (unsigned reg = 0; reg < cpu.registers.size(); ++reg)
    if (!(preserved >> reg & 1))
      cpu.registers[reg].reset();
  cpu.flags.reset();
  cpu.vectors = {};
  cpu.registers[result] = returned;
}

} // namespace kernlink::host
