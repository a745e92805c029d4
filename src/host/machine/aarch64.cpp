// The integer instructions of AArch64 that compilers put in constructors. LLVM names an opcode by
// mnemonic, register width and form: ADDXri adds an immediate, LDPXpost loads a pair, then steps.
#include "host/machine/decoder.h"
#include "host/machine/instruction_set.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::host {
namespace {

constexpr uint8_t kSp = 31;
constexpr std::array<uint8_t, 6> kAapcsArguments{0, 1, 2, 3, 4, 5};
constexpr CallingConvention kAapcs{kAapcsArguments, 0, kSp, 0x3ff80000U | 1U << kSp, 0, false, 6};

/// The immediate of AND, ORR and EOR: a run of ones, rotated, repeated across the register.
uint64_t logicalImmediate(uint64_t encoded) {
  const uint64_t sizeAndOnes = (encoded >> 12 & 1) << 6 | (~encoded & 0x3f);
  const unsigned width = std::max<unsigned>(std::bit_floor(sizeAndOnes), 2);
  const unsigned rotation = (encoded >> 6) & (width - 1);
  uint64_t pattern = llvm::maskTrailingOnes<uint64_t>((encoded & (width - 1)) + 1);
  for (unsigned filled = width; filled < 64; filled *= 2)
    pattern |= pattern << filled;
  return std::rotr(pattern, static_cast<int>(rotation));
}

/// How a load or store moves its data.
struct Transfer {
  bool loads = false;
  bool isPair = false;
  bool isSigned = false;
  unsigned size = 0;
  unsigned offsetScale = 1;
  llvm::StringRef form; ///< "ui", "i", "pre", "post", "roX", "roW", "l" or none.
};

std::optional<Transfer> classifyTransfer(llvm::StringRef name) {
  Transfer transfer{.loads = name.starts_with("LD"), .form = {}};
  if (!name.consume_front("LD") && !name.consume_front("ST"))
    return std::nullopt;
  transfer.isPair = name.consume_front("P");
  if (!transfer.isPair && !name.consume_front("R") && !name.consume_front("UR") &&
      !name.consume_front("AR") && !name.consume_front("LR"))
    return std::nullopt;
  const llvm::StringRef width = name.take_until([](char c) { return c >= 'a'; });
  transfer.form = name.drop_front(width.size());
  transfer.isSigned = width.size() > 1 && width[0] == 'S';
  transfer.size = llvm::StringSwitch<unsigned>(width)
                      .Cases({"B", "BB", "SBW", "SBX"}, 1)
                      .Cases({"H", "HH", "SHW", "SHX"}, 2)
                      .Cases({"W", "S", "SW"}, 4)
                      .Cases({"X", "D"}, 8)
                      .Case("Q", 16)
                      .Default(0);
  if (transfer.isPair || transfer.form == "ui")
    transfer.offsetScale = transfer.size;
  return transfer.size == 0 ? std::nullopt : std::optional(transfer);
}

class AArch64 final : public InstructionSet {
public:
  AArch64() : registers(decoder.registers().getNumRegs()) {
    for (const auto &[className, size] : {std::pair{"GPR32all", 4}, {"GPR64all", 8}}) {
      for (const llvm::MCPhysReg reg : decoder.registerClass(className))
        registers[reg] = {static_cast<uint8_t>(decoder.registers().getEncodingValue(reg) & 31),
                          static_cast<uint8_t>(size),
                          llvm::StringRef(decoder.registers().getName(reg)).ends_with("ZR")};
    }
    for (const char *className : {"FPR32", "FPR64", "FPR128"})
      for (const llvm::MCPhysReg reg : decoder.registerClass(className))
        registers[reg] = {.index =
                              static_cast<uint8_t>(decoder.registers().getEncodingValue(reg) & 31),
                          .isVector = true};
  }

  const CallingConvention &convention() const override { return kAapcs; }

  Step execute(Cpu &state, ByteView code, uint64_t address) override {
    if (decoder.decode(code, address, instruction) == 0)
      return {};
    cpu = &state;
    here = address;
    const llvm::StringRef name = decoder.instructions().getName(instruction.getOpcode());
    const llvm::MCInstrDesc &description = decoder.instructions().get(instruction.getOpcode());
    if (description.isTerminator() || description.isCall() || description.isTrap() || name == "UDF")
      return transferControl(name);
    if (const std::optional<Transfer> transfer = classifyTransfer(name))
      transferData(*transfer);
    else if (!moveConstant(name) && !calculate(name))
      forgetResults(description);
    return {Step::Next, here + 4};
  }

  void findCalls(ByteView code, uint64_t address, uint64_t target,
                 AddressVisitor visit) const override {
    if (!llvm::isInt<28>(static_cast<int64_t>(target - address)))
      return;
    for (uint64_t at = 0; code.holds(at, 4); at += 4)
      if (code.readOr<uint32_t>(at, 0) == (0x94000000 | ((target - address - at) >> 2 & 0x3ffffff)))
        visit(address + at + 4);
  }

  void findReferences(ByteView code, uint64_t address, const AddressSet &targets,
                      ReferenceVisitor visit) const override {
    std::array<uint64_t, 32> pages{}; // What ADRP last put in each register.
    for (uint64_t at = 0; code.holds(at, 4); at += 4) {
      const auto word = code.readOr<uint32_t>(at, 0);
      const uint64_t place = address + at;
      const uint64_t distance = llvm::SignExtend64<21>((word >> 3 & 0x1ffffc) | (word >> 29 & 3));
      const uint64_t low = word >> 10 & 0xfff;
      uint64_t target = 0;
      if ((word & 0x7c000000) == 0x14000000) // B and BL
        target = place + 4 * llvm::SignExtend64<26>(word);
      else if ((word & 0x9f000000) == 0x90000000)
        pages[word & 31] = ((place >> 12) + distance) << 12;
      else if ((word & 0x9f000000) == 0x10000000) // ADR
        target = place + distance;
      else if ((word & 0xffc00000) == 0x91000000) // ADD
        target = pages[word >> 5 & 31] + low;
      else if ((word & 0xffc00000) == 0xf9400000) // LDR
        target = pages[word >> 5 & 31] + 8 * low;
      if (target != 0 && targets.contains(target))
        visit(place, target);
    }
  }

  void findZeroedArguments(ByteView code, uint64_t address, AddressVisitor visit) const override {
    constexpr uint64_t kReach = 96;
    const auto zeroes = [&](uint64_t at, uint32_t reg) {
      const auto word = code.readOr<uint32_t>(at, 0);
      return word == (0xd2800000 | reg) || word == (0xaa1f03e0 | reg); // mov #0, or mov xzr
    };
    for (uint64_t at = 0; code.holds(at, 4); at += 4)
      if (zeroes(at, 5))
        for (uint64_t other = at - std::min(at, kReach); other < at + kReach; other += 4)
          if (zeroes(other, 0))
            visit(address + std::min(at, other));
  }

private:
  struct RegisterInfo {
    uint8_t index = 0;
    uint8_t size = 0; ///< 0 for any but a general register.
    bool isZero = false;
    bool isVector = false;
  };

  RegisterInfo registerAt(unsigned operand) const {
    return operand < instruction.getNumOperands() && instruction.getOperand(operand).isReg()
               ? registers[instruction.getOperand(operand).getReg().id()]
               : RegisterInfo{};
  }

  uint64_t immediate(unsigned operand) const {
    return operand < instruction.getNumOperands() && instruction.getOperand(operand).isImm()
               ? instruction.getOperand(operand).getImm()
               : 0;
  }

  Value get(unsigned operand) const {
    const RegisterInfo reg = registerAt(operand);
    if (reg.size == 0)
      return std::nullopt;
    return reg.isZero ? 0 : truncated(cpu->registers[reg.index], reg.size);
  }

  void set(unsigned operand, Value value) {
    const RegisterInfo reg = registerAt(operand);
    if (reg.size != 0 && !reg.isZero)
      cpu->registers[reg.index] = truncated(value, reg.size);
    else if (reg.isVector)
      cpu->vectors.set(reg.index, {});
    else if (reg.size == 0)
      cpu->vectors = {};
  }

  std::optional<bool> conditionHolds(unsigned operand) const {
    using enum Condition;
    // EQ, HS, MI, VS, HI, GE and GT; the next code negates each.
    constexpr std::array<std::pair<Condition, bool>, 7> kCodes{{{Equal, false},
                                                                {Below, true},
                                                                {Negative, false},
                                                                {Overflow, false},
                                                                {BelowOrEqual, true},
                                                                {Less, true},
                                                                {LessOrEqual, true}}};
    const uint64_t code = immediate(operand);
    if (code / 2 >= kCodes.size())
      return true;
    return holds(cpu->flags, kCodes[code / 2].first, kCodes[code / 2].second != (code % 2 == 1));
  }

  Step transferControl(llvm::StringRef name) const {
    const uint64_t next = here + 4;
    const auto relative = [&](unsigned operand) { return here + 4 * immediate(operand); };
    if (name.starts_with("RET"))
      return {Step::Return, next};
    if (name == "B" || name == "BL")
      return {name == "B" ? Step::Jump : Step::Call, next, relative(0)};
    if (name == "BR" || name == "BLR")
      return {name == "BR" ? Step::Jump : Step::Call, next, get(0)};
    if (name == "Bcc")
      return {Step::Branch, next, relative(1), conditionHolds(0)};
    const bool testsBit = name.consume_front("TB");
    if (!(testsBit || name.consume_front("CB")) ||
        !(name.starts_with("Z") || name.starts_with("NZ")))
      return {};
    Step step{Step::Branch, next, relative(testsBit ? 2 : 1)};
    if (const Value value = get(0))
      step.taken =
          ((testsBit ? *value >> (immediate(1) & 63) & 1 : *value) == 0) == name.starts_with("Z");
    return step;
  }

  /// Operands: [stepped base,] data, [second data,] base, then the offset.
  void transferData(const Transfer &transfer) {
    const bool stepsBase = transfer.form == "pre" || transfer.form == "post";
    const unsigned data = stepsBase ? 1 : 0;
    const unsigned base = data + (transfer.isPair ? 2 : 1);
    Value offset = immediate(base + 1) * transfer.offsetScale;
    if (transfer.form.starts_with("ro")) // The index, whether it is signed, whether it is scaled.
      offset = compute(Operation::Multiply,
                       immediate(base + 2) ? signExtended(get(base + 1), registerAt(base + 1).size)
                                           : get(base + 1),
                       immediate(base + 3) ? transfer.size : 1, 8);
    const Value stepped = transfer.form == "l" ? here + 4 * immediate(1)
                                               : compute(Operation::Add, get(base), offset, 8);
    Value address = transfer.form == "post" ? get(base) : stepped;
    for (unsigned operand = data; operand < base; ++operand) {
      const RegisterInfo reg = registerAt(operand);
      if (transfer.loads && reg.size == 0) {
        cpu->vectorLoad = cpu->load(address, 8);
        if (reg.isVector)
          cpu->vectors.set(reg.index, cpu->loadVector(address, transfer.size));
        else
          cpu->vectors = {};
      } else if (reg.isVector) {
        cpu->storeVector(address, transfer.size, cpu->vectors.get(reg.index));
      } else if (transfer.loads) {
        const Value value = cpu->load(address, transfer.size);
        set(operand, transfer.isSigned ? signExtended(value, transfer.size) : value);
      } else {
        cpu->store(address, transfer.size, get(operand));
      }
      address = compute(Operation::Add, address, transfer.size, 8);
    }
    if (stepsBase)
      set(0, stepped);
  }

  bool moveConstant(llvm::StringRef name) {
    const auto shifted = [&](unsigned operand) {
      return immediate(operand) << (immediate(operand + 1) & 63);
    };
    if (name == "ADR")
      set(0, here + immediate(1));
    else if (name == "ADRP")
      set(0, ((here >> 12) + immediate(1)) << 12);
    else if (const uint64_t pair = shifted(1) * 0x1'0000'0001;
             name == "MOVIv2i32" || name == "MOVIv4i32")
      cpu->vectors.set(registerAt(0).index, {pair, name == "MOVIv4i32" ? pair : 0});
    else if ((name == "MOVID" || name == "MOVIv2d_ns") && immediate(1) == 0)
      cpu->vectors.set(registerAt(0).index, {0, 0});
    else if (name.starts_with("MOVZ"))
      set(0, shifted(1));
    else if (name.starts_with("MOVN"))
      set(0, ~shifted(1));
    else if (name.starts_with("MOVK"))
      set(0, compute(Operation::Or,
                     compute(Operation::And, get(1), ~(uint64_t{0xffff} << (immediate(3) & 63)), 8),
                     shifted(2), 8));
    else
      return false;
    return true;
  }

  /// Operand 2 after the shift or extension in operand 3.
  Value rightOperand(llvm::StringRef form, bool isLogical, unsigned size) const {
    const uint64_t modifier = immediate(3);
    if (form == "ri")
      return isLogical ? logicalImmediate(immediate(2)) : immediate(2) << (modifier & 63);
    if (form == "rs") {
      constexpr std::array kShifts{Operation::ShiftLeft, Operation::ShiftRight,
                                   Operation::ShiftSigned};
      return modifier >> 6 < kShifts.size()
                 ? compute(kShifts[modifier >> 6], get(2), modifier & 63, size)
                 : std::nullopt;
    }
    const unsigned width = 1U << (modifier >> 3 & 3);
    return compute(Operation::ShiftLeft,
                   modifier & 32 ? signExtended(get(2), width) : truncated(get(2), width),
                   modifier & 7, 8);
  }

  /// UBFM and SBFM, which also serve as shifts and extensions.
  Value bitfield(bool isSigned, unsigned size) const {
    const unsigned rotation = immediate(2) & 63;
    const unsigned top = immediate(3) & 63;
    if (!get(1))
      return std::nullopt;
    const uint64_t field = isSigned ? llvm::SignExtend64(*get(1), top + 1)
                                    : *get(1) & llvm::maskTrailingOnes<uint64_t>(top + 1);
    if (top < rotation)
      return compute(Operation::ShiftLeft, field, 8 * size - rotation, 8);
    return compute(isSigned ? Operation::ShiftSigned : Operation::ShiftRight, field, rotation, 8);
  }

  bool calculate(llvm::StringRef name) {
    const unsigned size = registerAt(0).size;
    const size_t widthAt = name.find_first_of("WX");
    if (size == 0 || widthAt == llvm::StringRef::npos)
      return false;
    llvm::StringRef mnemonic = name.take_front(widthAt);
    const llvm::StringRef form = name.drop_front(widthAt + 1);
    if (mnemonic == "UBFM" || mnemonic == "SBFM") {
      set(0, bitfield(mnemonic == "SBFM", size));
    } else if (mnemonic == "BFM" && immediate(3) == 32 && immediate(4) == 31) {
      // How GCC packs two members of a dim3. Operand 1 is the old value.
      set(0, compute(Operation::Or, truncated(get(1), 4),
                     compute(Operation::ShiftLeft, get(2), 32, 8), 8));
    } else if (mnemonic == "MADD") {
      set(0, compute(Operation::Add, compute(Operation::Multiply, get(1), get(2), 8), get(3), 8));
    } else if (mnemonic == "CSEL" || mnemonic == "CSINC") {
      const std::optional<bool> first = conditionHolds(3);
      const Value second = compute(Operation::Add, get(2), mnemonic == "CSINC", 8);
      set(0, first ? (*first ? get(1) : second) : std::nullopt);
    } else {
      const bool setsFlags = mnemonic.consume_back("S");
      const auto operation = llvm::StringSwitch<std::optional<Operation>>(mnemonic)
                                 .Case("ADD", Operation::Add)
                                 .Case("SUB", Operation::Subtract)
                                 .Case("AND", Operation::And)
                                 .Case("ORR", Operation::Or)
                                 .Case("EOR", Operation::Xor)
                                 .Default(std::nullopt);
      if (!operation)
        return false;
      const Value right = rightOperand(form, *operation > Operation::Subtract, size);
      if (setsFlags) {
        cpu->flags = flagsOf(*operation, get(1), right, size);
        if (cpu->flags && operation != Operation::Subtract) // "Below" is the carry's inverse here.
          cpu->flags->below = !cpu->flags->below;
      }
      set(0, compute(*operation, get(1), right, size));
    }
    return true;
  }

  void forgetResults(const llvm::MCInstrDesc &description) {
    for (unsigned operand = 0; operand < description.getNumDefs(); ++operand)
      set(operand, std::nullopt);
    if (!description.implicit_defs().empty())
      cpu->flags.reset();
  }

  Decoder decoder{Decoder::AArch64};
  std::vector<RegisterInfo> registers;

  // The instruction being executed.
  Cpu *cpu = nullptr;
  llvm::MCInst instruction;
  uint64_t here = 0;
};

} // namespace

std::unique_ptr<InstructionSet> makeAArch64() { return std::make_unique<AArch64>(); }

} // namespace kernlink::host
