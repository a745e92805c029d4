// The state of the interpreted machine, and the arithmetic that both instruction sets share.
#pragma once

#include "host/machine/program.h"

#include <llvm/ADT/DenseMap.h>

#include <array>

namespace kernlink::host {

/// Bytes that the interpreted code has stored.
class Stores {
public:
  void write(uint64_t address, unsigned size, Value value);
  /// `initial` is what the bytes held before any store.
  Value read(uint64_t address, unsigned size, Value initial) const;
  uint64_t size() const { return words.size(); }

  // For a stack, where a byte that was never written is as unknown as one that was overwritten.
  /// Keeps only the bytes on which both agree. True if that lost any.
  bool meet(const Stores &other);
  void forget(uint64_t address, unsigned size);
  void forgetFrom(uint64_t address);
  /// Changes only the cost of a copy.
  void dropUnknown();
  /// The lowest stack address that is itself stored at or above `address`.
  uint64_t lowestStackPointer(uint64_t address) const;

private:
  struct Word {
    uint64_t bits = 0;
    uint8_t written = 0; ///< One bit for each byte, as is `known`.
    uint8_t known = 0;
  };
  llvm::SmallDenseMap<uint64_t, Word, 16> words; ///< By address / 8.
};

enum class Operation : uint8_t {
  Add,
  Subtract,
  And,
  Or,
  Xor,
  Multiply,
  ShiftLeft,
  ShiftRight,
  ShiftSigned
};

/// In x86's order, where the lowest bit negates.
enum class Condition : uint8_t {
  Overflow = 0,
  Below = 2,
  Equal = 4,
  BelowOrEqual = 6,
  Negative = 8,
  Parity = 10,
  Less = 12,
  LessOrEqual = 14,
};

struct Flags {
  bool zero;
  bool negative;
  bool below;
  bool overflow;
};

Value truncated(Value value, unsigned size);
Value signExtended(Value value, unsigned size);
Value compute(Operation operation, Value left, Value right, unsigned size);
std::optional<Flags> flagsOf(Operation operation, Value left, Value right, unsigned size);
std::optional<bool> holds(const std::optional<Flags> &flags, Condition condition, bool negated);

/// The low 16 bytes of vector registers, through which compilers copy structs and constants. They
/// are copied with every path, so only a few are known at a time.
class Vectors {
public:
  using Halves = std::array<Value, 2>;

  Halves get(uint8_t index) const;
  void set(uint8_t index, const Halves &halves);

private:
  struct Slot {
    std::array<uint64_t, 2> bits = {};
    std::array<bool, 2> isKnown = {};
    uint8_t owner = UINT8_MAX;
  };
  std::array<Slot, 4> slots;
  uint8_t nextTaken = 0;
};

/// One path's registers and stack. Other memory is shared by all paths.
class Cpu {
public:
  static constexpr uint64_t kStackTop = 0x7ff0'0000'0000;

  /// While the file starts up, when memory holds its initial values and `globals`.
  Cpu(const Program &program, Stores &globals) : program(&program), globals(&globals) {}
  /// At any later time, when only constant memory is known.
  explicit Cpu(const Program &program) : program(&program) {}

  ByteView codeAt(uint64_t address) const { return program->bytesAt(address); }

  Value load(Value address, unsigned size) const;
  /// A store to an unknown address is taken to miss everything that we track.
  void store(Value address, unsigned size, Value value);
  /// For up to 16 bytes. What is not loaded is zero.
  Vectors::Halves loadVector(Value address, unsigned size) const;
  void storeVector(Value address, unsigned size, const Vectors::Halves &halves);
  static bool isOnStack(Value address) { return address && *address >> 40 == kStackTop >> 40; }

  std::array<Value, 32> registers;
  Value vectorLoad; ///< The first 8 bytes that were last loaded into a vector register.
  Vectors vectors;
  std::optional<Flags> flags;
  Stores stack;

private:
  const Program *program;
  Stores *globals = nullptr;
};

} // namespace kernlink::host
