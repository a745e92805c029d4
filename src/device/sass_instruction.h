// From sm_70 on an instruction has 16 bytes. As far as nvdisasm's output shows, they hold:
//   bits 0-8 the operation, 9-11 the form of its operands, 12-15 a predicate, 16-23 the register
//   that it writes, 24-31, 32-39 and 64-71 those that it reads. In some forms, bits 32-63 are an
//   immediate instead, or 38-53 the offset and 54-58 the bank of a constant.
#pragma once

#include "support/byte_view.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::device {

enum SassOperation : uint16_t {
  kMove = 0x002,
  kUniformLoadConstant = 0x0b9,
  kReadSpecial = 0x119,
  kCall = 0x143,
  kCallNear = 0x144,
  kBranch = 0x147,
  kExit = 0x14d,
  kReturn = 0x150,
  kTrap = 0x15c,
  kLoad = 0x180,
  kLoadGlobal = 0x181,
  kLoadConstant = 0x182,
  kLoadShared = 0x184,
  kStore = 0x185,
  kStoreGlobal = 0x186,
  kUniformLoadConstant2 = 0x1ac,
  kReadSpecialUniform = 0x1c3,
};

/// A set that is asked about every instruction, so it is a table.
class SassOperations {
public:
  constexpr SassOperations(std::initializer_list<uint16_t> operations) {
    for (const uint16_t operation : operations)
      members[operation] = true;
  }
  bool has(uint16_t operation) const { return members[operation]; }

private:
  std::array<bool, 512> members = {};
};

struct SassInstruction {
  SassInstruction(ByteView code, uint64_t at)
      : bits(code.readOr<uint64_t>(at, 0)), high(code.readOr<uint64_t>(at + 8, 0)) {}

  uint64_t bits;
  uint64_t high;

  /// A branch has a second predicate at bits 87-90, and a uniform one may stand in for both.
  bool isConditional() const {
    return ((bits >> 12) & 0xf) != 7 ||
           (operation() == kBranch && (((high >> 23) & 0xf) != 7 || form() != 4));
  }
  /// From the next instruction, in words at bits 34-81. From sm_90 on, bits 16-23 are the lowest.
  int64_t distance(uint32_t sm) const {
    const int64_t words = llvm::SignExtend64<48>((bits >> 34) | (high << 30));
    return 4 * (sm < 90 ? words : words * 256 + static_cast<int64_t>((bits >> 16) & 0xff));
  }
  /// For a load, bits 73-75 tell.
  uint32_t loadedBytes() const {
    return (operation() >= kLoad || loadsConstant()) && ((high >> 9) & 7) >= 5
               ? 8U << (((high >> 9) & 7) - 5)
               : 4;
  }
  uint16_t operation() const { return bits & 0x1ff; }
  bool isNeverRun() const { return ((bits >> 12) & 0xf) == 0xf; } // @!PT
  uint32_t form() const { return (bits >> 9) & 7; }
  bool loadsConstant() const {
    static constexpr SassOperations kLoads{kLoadConstant, kUniformLoadConstant,
                                           kUniformLoadConstant2};
    return kLoads.has(operation());
  }
  bool readsConstant() const {
    // By bits 8-11: the operations under 0x100, in forms 3 and 5.
    constexpr uint32_t kWithOperand = 1 << 6 | 1 << 10;
    return ((kWithOperand >> (bits >> 8 & 0xf) & 1) | uint32_t{loadsConstant()}) != 0;
  }
  bool isIndexed() const { return operation() == kLoadConstant && ((bits >> 24) & 0xff) != 0xff; }
  uint32_t bank() const { return (bits >> 54) & 0x1f; }
  uint32_t offset() const {
    return (operation() == kUniformLoadConstant2 ? bits >> 37 : bits >> 38) & 0xffff;
  }

  uint8_t result() const { return bits >> 16; }
  uint8_t firstSource() const { return bits >> 24; }
  /// 0xff, which is RZ, where the form has no register there.
  uint8_t secondSource() const { return form() == 1 ? bits >> 32 : 0xff; }
  uint8_t thirdSource() const { return high; }
  bool readsStackLimit() const {
    return (operation() == kReadSpecial || operation() == kReadSpecialUniform) &&
           ((high >> 8) & 0xff) == 0x37; // SR_LMEMHIOFF
  }

  /// It writes memory other than the stack, or makes other threads or kernels go on.
  bool doesWork() const {
    static constexpr SassOperations kWorking{
        kStoreGlobal, 0x188, 0x044,                                    // STS, STSM
        0x18a,        0x18b, 0x18c, 0x18d, 0x1a2, 0x1a3, 0x1a8, 0x1a9, // ATOM, ATOMS, ATOMG
        0x18e,        0x1a6,                                           // RED
        0x194,        0x196, 0x19c, 0x19d, 0x19e, 0x19f, 0x1a0,        // SUATOM, SUST, SURED
        0x1ae,        0x1b2, 0x1b4, 0x1b5, 0x1b6, 0x1ba, 0x1bb, // LDGSTS, SYNCS, tensor copies
        0x18f,        0x15d, 0x02d, 0x02e};                     // CCTL, NANOSLEEP, PREEXIT, ACQBULK
    return kWorking.has(operation());
  }

  /// It only computes, loads, waits, uses the stack or passes control in a way that we follow.
  bool isInert() const {
    static constexpr SassOperations kControl{kCall, kCallNear, kBranch, kExit, kReturn, kTrap};
    static constexpr SassOperations kMemory{
        kLoad,  kLoadGlobal,           kLoadConstant,      kLoadShared,
        kStore, kUniformLoadConstant2, kReadSpecialUniform};
    static constexpr SassOperations kOthers{
        0x145, 0x146, 0x148, 0x14e, 0x155, 0x156, // BSSY, YIELD, WARPSYNC, LEPC, BMOV
        0x183, 0x187, 0x189, 0x192, 0x1aa, 0x1ab,
        0x1c2}; // LDL, STL, SHFL, MEMBAR, QSPC, ERRBAR, R2UR
    return operation() < kCall || kControl.has(operation()) || kMemory.has(operation()) ||
           kOthers.has(operation());
  }
};

} // namespace kernlink::device
