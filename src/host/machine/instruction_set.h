#pragma once

#include "host/machine/calling_convention.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <bitset>
#include <memory>
#include <unordered_set>

namespace kernlink::host {

/// Where an instruction sends control.
struct Step {
  enum Kind : uint8_t { Next, Jump, Branch, Call, Return, Stop };

  Kind kind = Stop;
  uint64_t next = 0;              ///< The address after the instruction.
  Value target = {};              ///< Of a jump, branch or call.
  std::optional<bool> taken = {}; ///< Of a branch.
};

/// Addresses to search code for. Nearly every question is about another address, so a filter
/// answers first.
class AddressSet {
public:
  void insert(uint64_t address) {
    filter.set(slotOf(address));
    addresses.insert(address);
    top = std::max(top, address);
  }
  bool contains(uint64_t address) const {
    return filter[slotOf(address)] && addresses.contains(address);
  }
  uint64_t highest() const { return top; }

private:
  static constexpr unsigned kSlotBits = 18;
  static uint64_t slotOf(uint64_t address) {
    return address * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);
  }

  std::bitset<1 << kSlotBits> filter;
  uint64_t top = 0;
  std::unordered_set<uint64_t> addresses;
};

/// Executes instructions one at a time. One that we do not model makes its results unknown.
class InstructionSet {
public:
  using AddressVisitor = llvm::function_ref<void(uint64_t)>;
  using ReferenceVisitor = llvm::function_ref<void(uint64_t place, uint64_t target)>;

  virtual ~InstructionSet() = default;

  virtual const CallingConvention &convention() const = 0;

  /// `code` starts at `address`. A call pushes nothing and a return pops nothing.
  virtual Step execute(Cpu &cpu, ByteView code, uint64_t address) = 0;

  /// Visits the address after each call in `code` that seems to go to, or through, `target`.
  virtual void findCalls(ByteView code, uint64_t address, uint64_t target,
                         AddressVisitor visit) const = 0;

  /// Visits each place in `code` that seems to call or name one of `targets`. Nothing is decoded.
  virtual void findReferences(ByteView code, uint64_t address, const AddressSet &targets,
                              ReferenceVisitor visit) const = 0;

  /// Visits addresses from which a launch's kernel and arguments may be about to be set to zero.
  virtual void findZeroedArguments(ByteView code, uint64_t address, AddressVisitor visit) const = 0;
};

std::unique_ptr<InstructionSet> makeX86(model::System system);
std::unique_ptr<InstructionSet> makeAArch64();

} // namespace kernlink::host
