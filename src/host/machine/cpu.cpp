#include "host/machine/cpu.h"

#include <llvm/Support/MathExtras.h>

namespace kernlink::host {

void Stores::write(uint64_t address, unsigned size, Value value) {
  for (unsigned done = 0; done < size;) {
    const unsigned first = (address + done) % 8;
    const unsigned count = std::min(size - done, 8 - first);
    const auto bytes = static_cast<uint8_t>(((1U << count) - 1) << first);
    Word &word = words[(address + done) / 8];
    word.written |= bytes;
    word.known &= ~bytes;
    if (value && done < 8) {
      const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(8 * count) << (8 * first);
      word.bits = (word.bits & ~mask) | ((*value >> (8 * done) << (8 * first)) & mask);
      word.known |= bytes;
    }
    done += count;
  }
}

Value Stores::read(uint64_t address, unsigned size, Value initial) const {
  uint64_t result = 0;
  Word word;
  for (unsigned index = 0; index < size; ++index) {
    const unsigned byte = (address + index) % 8;
    if (index == 0 || byte == 0)
      word = words.lookup((address + index) / 8);
    if (word.known >> byte & 1)
      result |= (word.bits >> (8 * byte) & 0xff) << (8 * index);
    else if (initial && !(word.written >> byte & 1))
      result |= *initial & uint64_t{0xff} << (8 * index);
    else
      return std::nullopt;
  }
  return result;
}

bool Stores::meet(const Stores &other) {
  bool hasLost = false;
  for (auto &[index, word] : words) {
    const Word theirs = other.words.lookup(index);
    uint8_t agreed = word.known & theirs.known;
    for (unsigned byte = 0; word.bits != theirs.bits && byte < 8; ++byte)
      if ((word.bits ^ theirs.bits) >> (8 * byte) & 0xff)
        agreed &= ~(1U << byte);
    hasLost |= std::exchange(word.known, agreed) != agreed;
  }
  return hasLost;
}

void Stores::forget(uint64_t address, unsigned size) {
  if (size > 16 || words.contains(address / 8) || words.contains((address + size / 2) / 8) ||
      words.contains((address + size - 1) / 8))
    write(address, size, std::nullopt);
}

void Stores::dropUnknown() {
  decltype(words) known;
  for (const auto &[index, word] : words)
    if (word.known != 0)
      known[index] = word;
  words = std::move(known);
}

void Stores::forgetFrom(uint64_t address) {
  for (auto &[index, word] : words)
    if (index >= address / 8)
      word.known &= index == address / 8 ? (1U << address % 8) - 1 : 0;
}

uint64_t Stores::lowestStackPointer(uint64_t address) const {
  uint64_t lowest = UINT64_MAX;
  for (const auto &[index, word] : words)
    if (index >= address / 8 && word.known == 0xff && Cpu::isOnStack(word.bits))
      lowest = std::min(lowest, word.bits);
  return lowest;
}

Value Cpu::load(Value address, unsigned size) const {
  if (!address || size > 8)
    return std::nullopt;
  if (isOnStack(address))
    return stack.read(*address, size, std::nullopt);
  if (!globals)
    return program->isConstant(*address) ? program->read(*address, size) : std::nullopt;
  return globals->read(*address, size, program->read(*address, size));
}

void Cpu::store(Value address, unsigned size, Value value) {
  if (!globals && !value && isOnStack(address))
    stack.forget(*address, size);
  else if (address && (globals || isOnStack(address)))
    (isOnStack(address) ? stack : *globals).write(*address, size, value);
}

Vectors::Halves Cpu::loadVector(Value address, unsigned size) const {
  return {load(address, std::min(size, 8U)),
          size > 8 ? load(compute(Operation::Add, address, 8, 8), 8) : 0};
}

void Cpu::storeVector(Value address, unsigned size, const Vectors::Halves &halves) {
  store(address, std::min(size, 8U), halves[0]);
  if (size > 8)
    store(compute(Operation::Add, address, 8, 8), 8, halves[1]);
}

Vectors::Halves Vectors::get(uint8_t index) const {
  const auto *slot = std::ranges::find(slots, index, &Slot::owner);
  Halves halves;
  for (unsigned half = 0; half < 2 && slot != slots.end(); ++half)
    if (slot->isKnown[half])
      halves[half] = slot->bits[half];
  return halves;
}

void Vectors::set(uint8_t index, const Halves &halves) {
  auto *slot = std::ranges::find(slots, index, &Slot::owner);
  if (slot == slots.end() && !halves[0] && !halves[1])
    return;
  if (slot == slots.end())
    slot = &slots[nextTaken++ % slots.size()];
  *slot = {{halves[0].value_or(0), halves[1].value_or(0)},
           {halves[0].has_value(), halves[1].has_value()},
           index};
}

Value truncated(Value value, unsigned size) {
  return value && size < 8 ? *value & llvm::maskTrailingOnes<uint64_t>(8 * size) : value;
}

Value signExtended(Value value, unsigned size) {
  return value && size < 8 ? Value(llvm::SignExtend64(*value, 8 * size)) : value;
}

Value compute(Operation operation, Value left, Value right, unsigned size) {
  // `or $-1` and `and $0` are how -Os loads those constants.
  if (operation == Operation::Or && truncated(right, size) == truncated(UINT64_MAX, size))
    return truncated(right, size);
  if (operation == Operation::And && right == 0)
    return 0;
  if (!left || !right)
    return std::nullopt;
  const uint64_t count = *right & (size == 8 ? 63 : 31);
  switch (operation) {
  case Operation::Add:
    return truncated(*left + *right, size);
  case Operation::Subtract:
    return truncated(*left - *right, size);
  case Operation::And:
    return truncated(*left & *right, size);
  case Operation::Or:
    return truncated(*left | *right, size);
  case Operation::Xor:
    return truncated(*left ^ *right, size);
  case Operation::Multiply:
    return truncated(*left * *right, size);
  case Operation::ShiftLeft:
    return truncated(*left << count, size);
  case Operation::ShiftRight:
    return *truncated(left, size) >> count;
  case Operation::ShiftSigned:
    return truncated(static_cast<int64_t>(*signExtended(left, size)) >> count, size);
  }
  llvm_unreachable("every operation is handled");
}

std::optional<Flags> flagsOf(Operation operation, Value left, Value right, unsigned size) {
  if (!left || !right)
    return std::nullopt;
  const uint64_t result = *compute(operation, left, right, size);
  const uint64_t a = *truncated(left, size);
  const uint64_t b = *truncated(right, size);
  const auto sign = [&](uint64_t value) { return (value >> (8 * size - 1) & 1) != 0; };
  Flags flags{result == 0, sign(result), false, false};
  if (operation == Operation::Subtract) {
    flags.below = a < b;
    flags.overflow = sign((a ^ b) & (a ^ result));
  } else if (operation == Operation::Add) {
    flags.below = result < a;
    flags.overflow = sign(~(a ^ b) & (a ^ result));
  }
  return flags;
}

std::optional<bool> holds(const std::optional<Flags> &flags, Condition condition, bool negated) {
  if (!flags)
    return std::nullopt;
  const bool less = flags->negative != flags->overflow;
  switch (condition) {
  case Condition::Overflow:
    return flags->overflow != negated;
  case Condition::Below:
    return flags->below != negated;
  case Condition::Equal:
    return flags->zero != negated;
  case Condition::BelowOrEqual:
    return (flags->below || flags->zero) != negated;
  case Condition::Negative:
    return flags->negative != negated;
  case Condition::Less:
    return less != negated;
  case Condition::LessOrEqual:
    return (less || flags->zero) != negated;
  default:
    return std::nullopt;
  }
}

} // namespace kernlink::host
