// x86-64 instructions, reduced to what the interpreter needs of them.
#pragma once

#include "host/machine/cpu.h"
#include "host/machine/decoder.h"

namespace kernlink::host {

enum X86Register : uint8_t { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9 };

enum class X86Action : uint8_t {
  Unclassified,
  Other,
  Move,
  MoveSigned,
  LoadAddress,
  Arithmetic,
  Compare,
  Increment,
  Push,
  Pop,
  Leave,
  WidenRax,
  SetIf,
  MoveIf,
  MoveVector,
  JoinVectors, ///< The low halves of two.
  XorVectors,
  FillMemory, ///< `rep stos` and `rep movs`.
  Call,
  Jump,
  Branch,
  Return,
};

struct X86Opcode {
  X86Action action = X86Action::Unclassified;
  Operation operation = Operation::Add;
  uint8_t size = 8; ///< Of the result; for an unmodelled instruction, of what it stores.
  uint8_t sourceSize = 8;
  bool usesRax = false; ///< The short forms with an immediate, such as ADD64i32.
};

/// An immediate's value, and the address of memory, is `base + scale * index + offset`.
struct X86Operand {
  enum Kind : uint8_t { Register, Memory, Immediate, Vector, Untracked };
  /// What `base` and `index` can be, beside the 32 registers.
  enum Part : uint8_t { Zero = 32, NextInstruction, Unknown };

  Kind kind = Untracked;
  uint8_t base = Zero; ///< For `Register` and `Vector`, the register itself.
  uint8_t index = Zero;
  uint8_t scale = 1;
  uint64_t offset = 0;
};

struct X86Instruction {
  uint64_t bytes = 0;
  uint8_t length = 0; ///< 0 if the bytes are no instruction.
  X86Opcode opcode = {};
  uint8_t resultCount = 0;
  bool endsPath = false;
  bool mayStore = false;
  bool writesFlags = false;
  uint32_t writtenRegisters = 0; ///< A bit for each, as in `writtenVectors`.
  uint32_t writtenVectors = 0;
  llvm::SmallVector<X86Operand, 4> operands = {}; ///< At least one.
};

class X86Decoder {
public:
  X86Decoder();

  /// Valid until the next call. Compiled code repeats a few thousand short instructions, so most
  /// are decoded only once.
  const X86Instruction &decode(ByteView code) {
    const auto start = code.readOr<uint64_t>(0, 0);
    const uint8_t length = likelyLengths[slotOf(start, 3)];
    if (start != 0 && length != 0)
      if (const X86Instruction &known = recent[slotOf(start, length)];
          known.length == length && known.bytes == firstOf(start, length))
        return known;
    return decodeAnew(code, start);
  }

private:
  enum class Role : uint8_t {
    Untracked,
    General,
    HighByte,
    Vector,
    InstructionPointer,
    Flags,
    ThreadSegment
  };
  struct RegisterInfo {
    Role role = Role::Untracked;
    uint8_t index = 0;
  };

  static uint64_t firstOf(uint64_t bytes, unsigned count) {
    return bytes & (UINT64_MAX >> (64 - 8 * count));
  }
  static uint64_t slotOf(uint64_t bytes, unsigned count) {
    return firstOf(bytes, count) * 0x9e3779b97f4a7c15 >> 52;
  }

  const X86Instruction &decodeAnew(ByteView code, uint64_t start);
  void readOperands(const llvm::MCInstrDesc &description, X86Instruction &result) const;
  void readResults(const llvm::MCInstrDesc &description, X86Instruction &result) const;
  X86Operand memoryOperand(unsigned first) const;
  uint8_t addressPart(const llvm::MCOperand &operand) const;

  Decoder decoder{Decoder::X86};
  std::vector<X86Opcode> opcodes;
  std::vector<RegisterInfo> registers;
  llvm::MCInst instruction;

  std::array<uint8_t, 4096> likelyLengths = {}; ///< By the first three bytes.
  std::vector<X86Instruction> recent = std::vector<X86Instruction>(4096);
  X86Instruction unkept;
};

} // namespace kernlink::host
