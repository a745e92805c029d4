// The integer instructions of x86-64 that compilers put in constructors. LLVM names an opcode by
// mnemonic, width and operand form: ADD64ri8 adds an immediate to a 64-bit register.
#include "host/machine/decoder.h"
#include "host/machine/instruction_set.h"
#include "support/byte_search.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace kernlink::host {
namespace {

enum X86Register : uint8_t { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9 };

constexpr uint32_t kAlwaysPreserved = 1 << kRbx | 1 << kRsp | 1 << kRbp | 0xf000;
constexpr std::array<uint8_t, 6> kSystemVArguments{kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr CallingConvention kSystemV{kSystemVArguments, kRax, kRsp, kAlwaysPreserved, 8};
constexpr std::array<uint8_t, 4> kWindowsArguments{kRcx, kRdx, kR8, kR9};
constexpr CallingConvention kWindows{
    kWindowsArguments, kRax, kRsp, kAlwaysPreserved | 1 << kRsi | 1 << kRdi, 8, true};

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

X86Opcode byMnemonic(llvm::StringRef mnemonic) {
  using enum X86Action;
  return llvm::StringSwitch<X86Opcode>(mnemonic)
      .Cases({"MOV", "MOVZX"}, {Move})
      .Case("MOVSX", {MoveSigned})
      .Case("LEA", {LoadAddress})
      .Case("ADD", {Arithmetic, Operation::Add})
      .Case("SUB", {Arithmetic, Operation::Subtract})
      .Case("AND", {Arithmetic, Operation::And})
      .Case("OR", {Arithmetic, Operation::Or})
      .Case("XOR", {Arithmetic, Operation::Xor})
      .Case("IMUL", {Arithmetic, Operation::Multiply})
      .Case("SHL", {Arithmetic, Operation::ShiftLeft})
      .Case("SHR", {Arithmetic, Operation::ShiftRight})
      .Case("SAR", {Arithmetic, Operation::ShiftSigned})
      .Case("CMP", {Compare, Operation::Subtract})
      .Case("TEST", {Compare, Operation::And})
      .Case("INC", {Increment, Operation::Add})
      .Case("DEC", {Increment, Operation::Subtract})
      .Case("PUSH", {Push})
      .Case("POP", {Pop})
      .Case("LEAVE", {Leave})
      .Case("CDQE", {WidenRax})
      .Case("SETCC", {SetIf, Operation::Add, 1})
      .Case("CMOV", {MoveIf})
      .Case("CALL", {Call})
      .Case("JMP", {Jump})
      .Case("JCC", {Branch})
      .Case("RET", {Return})
      .Default({Other});
}

uint8_t vectorStoreSize(llvm::StringRef name) {
  if (name.contains("SS") || name.contains("PDI2DI"))
    return 4;
  if (name.contains("SD") || name.contains("PQI") || name.contains("MOVL") || name.contains("MOVH"))
    return 8;
  if (name.contains("Y") || name.contains("Z256"))
    return 32;
  return name.contains("Zm") ? 64 : 16;
}

/// The few with which compilers fill and copy a struct.
std::optional<X86Opcode> classifyBulk(llvm::StringRef name) {
  using enum X86Action;
  if (name.size() == 5 && (name.starts_with("STOS") || name.starts_with("MOVS")))
    return X86Opcode{FillMemory};
  name.consume_front("V");
  name.consume_back("_REV");
  const llvm::StringRef form = name.take_back(2);
  if (form != "rr" && form != "rm" && form != "mr")
    return std::nullopt;
  const llvm::StringRef mnemonic = name.drop_back(2);
  const auto move = [](uint8_t size) { return X86Opcode{MoveVector, Operation::Add, size}; };
  const bool isStore = form == "mr";
  if (llvm::is_contained({"MOVAPS", "MOVUPS", "MOVAPD", "MOVUPD", "MOVDQA", "MOVDQU"}, mnemonic))
    return move(16);
  // Between registers, some of these keep the rest of their destination.
  if (llvm::is_contained({"MOVQI2PQI", "MOV64toPQI", "MOVPQI2QI", "MOVPQIto64"}, mnemonic) ||
      (mnemonic == "MOVSD" && form != "rr") || (mnemonic == "MOVLPS" && isStore))
    return move(8);
  if (mnemonic == "MOVDI2PDI" || mnemonic == "MOVPDI2DI" || (mnemonic == "MOVSS" && form != "rr"))
    return move(4);
  if (llvm::is_contained({"PUNPCKLQDQ", "MOVLHPS", "MOVHPS"}, mnemonic) && !isStore)
    return X86Opcode{JoinVectors};
  if (llvm::is_contained({"PXOR", "XORPS", "XORPD"}, mnemonic))
    return X86Opcode{XorVectors};
  return std::nullopt;
}

X86Opcode classifyX86(llvm::StringRef name) {
  if (const std::optional<X86Opcode> bulk = classifyBulk(name))
    return *bulk;
  const llvm::StringRef mnemonic = name.take_while(llvm::isUpper);
  llvm::StringRef form = name.drop_front(mnemonic.size());
  X86Opcode opcode = byMnemonic(mnemonic);
  unsigned bits = 0;
  if (!form.consumeInteger(10, bits) && llvm::is_contained({8U, 16U, 32U, 64U}, bits))
    opcode.size = bits / 8;
  else if (opcode.action == X86Action::Other)
    opcode.size = vectorStoreSize(name);
  if (form.consume_front("_32")) // LEA64_32r
    opcode.size = 4;
  opcode.sourceSize = opcode.size;
  if (mnemonic == "MOVZX" || mnemonic == "MOVSX")
    opcode.sourceSize = form.contains("32") ? 4 : form.contains("16") ? 2 : 1;
  opcode.usesRax = form.starts_with("i") && opcode.action != X86Action::Push;
  // Forms with a hidden operand or with APX's extensions are rare enough to leave unknown.
  if (form.contains("CL") || form.contains("_N") != form.ends_with("_NT") || form.contains("ao") ||
      form.starts_with("o") || (mnemonic == "IMUL" && form.size() == 1))
    opcode.action = X86Action::Other;
  return opcode;
}

struct X86Operand {
  enum Kind : uint8_t { Register, Memory, Immediate, Vector, Untracked } kind = Untracked;
  uint8_t index = 0;
  Value value = {}; ///< The immediate, or the memory's address.
};

class X86 final : public InstructionSet {
public:
  explicit X86(model::System system)
      : isWindows(system == model::System::Windows),
        opcodes(decoder.instructions().getNumOpcodes()),
        registers(decoder.registers().getNumRegs()) {
    for (const char *className : {"GR8", "GR16", "GR32", "GR64"})
      for (const llvm::MCPhysReg reg : decoder.registerClass(className))
        registers[reg] = {Role::General,
                          static_cast<uint8_t>(decoder.registers().getEncodingValue(reg) & 31)};
    for (const char *className : {"VR128X", "VR256X", "VR512"})
      for (const llvm::MCPhysReg reg : decoder.registerClass(className))
        registers[reg] = {Role::Vector,
                          static_cast<uint8_t>(decoder.registers().getEncodingValue(reg) & 31)};
    for (unsigned reg = 1; reg < registers.size(); ++reg) {
      const llvm::StringRef name = decoder.registers().getName(reg);
      if (name == "RIP")
        registers[reg].role = Role::InstructionPointer;
      else if (name == "EFLAGS")
        registers[reg].role = Role::Flags;
      else if (name == "FS")
        registers[reg].role = Role::ThreadSegment;
      else if (llvm::is_contained({"AH", "CH", "DH", "BH"}, name))
        registers[reg] = {Role::HighByte, static_cast<uint8_t>(registers[reg].index - 4)};
    }
  }

  const CallingConvention &convention() const override { return isWindows ? kWindows : kSystemV; }

  Step execute(Cpu &state, ByteView code, uint64_t address) override {
    const Decoded &decoded = decode(code);
    if (decoded.length == 0)
      return {};
    instruction = &decoded.instruction;
    cpu = &state;
    next = address + decoded.length;
    X86Opcode &opcode = opcodes[instruction->getOpcode()];
    if (opcode.action == X86Action::Unclassified)
      opcode = classifyX86(decoder.instructions().getName(instruction->getOpcode()));
    readOperands(opcode);
    return transferControl(opcode);
  }

  void findCalls(ByteView code, uint64_t address, uint64_t target,
                 AddressVisitor visit) const override {
    // A displacement's upper half stays the same for 64 KiB of code, so we search for that.
    for (uint64_t start = 0; code.holds(start, 4);) {
      const auto first = static_cast<uint32_t>(target - (address + start + 4));
      const uint64_t count = (first & 0xffff) + 1;
      forEachBytePair(ByteView(code.text().substr(start + 2, count + 1)), first >> 16, first >> 24,
                      [&](uint64_t offset) {
                        const uint64_t at = start + offset;
                        if (code.readOr<uint32_t>(at, 0) == first - offset &&
                            (code.readOr<uint8_t>(at - 1, 0) == 0xe8 ||
                             code.readOr<uint16_t>(at - 2, 0) == 0x15ff))
                          visit(address + at + 4);
                      });
      start += count;
    }
  }

  void findReferences(ByteView code, uint64_t address, const AddressSet &targets,
                      ReferenceVisitor visit) const override {
    for (uint64_t at = 1; code.holds(at, 4); ++at) {
      const auto before = static_cast<uint8_t>(code.data()[at - 1]);
      const bool isRelative = before == 0xe8 || before == 0xe9 || (before & 0xc7) == 0x05;
      if (!isRelative && (before & 0xf8) != 0xb8) // A move of an immediate to a register.
        continue;
      const uint64_t target = code.readOr<int32_t>(at, 0) + (isRelative ? address + at + 4 : 0);
      if (targets.contains(target))
        visit(address + at, target);
    }
  }

  void findZeroedArguments(ByteView code, uint64_t address, AddressVisitor visit) const override {
    constexpr uint64_t kReach = 96;
    using Encodings = std::initializer_list<llvm::StringLiteral>;
    const Encodings zeroR9 = {isWindows ? llvm::StringLiteral("\x45\x33\xc9") // MSVC's way.
                                        : llvm::StringLiteral("\x31\xc0\x41\x89\xc1"), // By eax.
                              "\x45\x31\xc9",
                              llvm::StringLiteral::withInnerNUL("\x41\xb9\0\0\0\0")};
    const Encodings zeroRdi = {"\x31\xff", "\x4c\x89\xcf", // The second copies r9.
                               llvm::StringLiteral::withInnerNUL("\xbf\0\0\0\0")};
    const Encodings zeroRcx = {"\x31\xc9", "\x33\xc9", "\x4c\x89\xc9"}; // The third copies r9.
    for (const llvm::StringLiteral sixth : zeroR9) {
      const uint64_t pair = sixth.size() == 5 ? 1 : 0; // `xor eax` alone is too common.
      forEachBytePair(code, sixth[pair], sixth[pair + 1], [&](uint64_t found) {
        const uint64_t at = found - pair;
        if (!code.from(at).startsWith(sixth))
          return;
        const uint64_t from = at - std::min(at, kReach);
        for (const llvm::StringLiteral first : isWindows ? zeroRcx : zeroRdi) {
          const size_t before = code.text().slice(from, at).rfind(first);
          if (before != llvm::StringRef::npos)
            visit(address + from + before);
          if (code.text().substr(at, kReach).contains(first))
            visit(address + at);
        }
      });
    }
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

  struct Decoded {
    uint64_t bytes = 0;
    uint64_t length = 0;
    llvm::MCInst instruction;
  };

  /// Compiled code repeats a few thousand short instructions, so most are decoded only once.
  const Decoded &decode(ByteView code) {
    const auto start = code.readOr<uint64_t>(0, 0);
    const auto first = [&](uint64_t count) { return *truncated(start, count); };
    const auto indexOf = [](uint64_t bytes) { return bytes * 0x9e3779b97f4a7c15 >> 52; };
    uint8_t &likelyLength = likelyLengths[indexOf(first(3))];
    if (const Decoded &known = recent[indexOf(first(likelyLength))];
        start != 0 && likelyLength != 0 && known.length == likelyLength &&
        known.bytes == first(likelyLength))
      return known;
    fresh.length = decoder.decode(code, 0, fresh.instruction);
    if (start == 0 || fresh.length > 8)
      return fresh;
    likelyLength = fresh.length;
    fresh.bytes = first(fresh.length);
    return recent[indexOf(fresh.bytes)] = fresh;
  }

  const llvm::MCInstrDesc &description() const {
    return decoder.instructions().get(instruction->getOpcode());
  }

  Value addressPart(const llvm::MCOperand &operand) const {
    if (!operand.isReg())
      return operand.isImm() ? Value(operand.getImm()) : std::nullopt;
    if (!operand.getReg())
      return 0;
    const RegisterInfo reg = registers[operand.getReg().id()];
    if (reg.role == Role::InstructionPointer)
      return next;
    return reg.role == Role::General ? cpu->registers[reg.index] : std::nullopt;
  }

  /// Memory takes five operands: base, scale, index, displacement and segment.
  X86Operand memoryOperand(unsigned first) const {
    const auto part = [&](unsigned index) {
      return addressPart(instruction->getOperand(first + index));
    };
    const Value offset =
        compute(Operation::Add, compute(Operation::Multiply, part(1), part(2), 8), part(3), 8);
    const Value address = compute(Operation::Add, part(0), offset, 8);
    const llvm::MCOperand &segment = instruction->getOperand(first + 4);
    if (!segment.isReg() || registers[segment.getReg().id()].role != Role::ThreadSegment)
      return {X86Operand::Memory, 0, address};
    // The stack protector's canary, %fs:0x28, only has to equal itself.
    return address == 0x28 ? X86Operand{X86Operand::Immediate, 0, 0} : X86Operand{};
  }

  void readOperands(const X86Opcode &opcode) {
    operands.clear();
    if (opcode.usesRax)
      operands.push_back({X86Operand::Register, kRax});
    const llvm::ArrayRef<llvm::MCOperandInfo> info = description().operands();
    const unsigned count = std::min<unsigned>(instruction->getNumOperands(), info.size());
    for (unsigned at = 0; at < count; ++at) {
      const llvm::MCOperand &operand = instruction->getOperand(at);
      const bool isMemory = info[at].OperandType == llvm::MCOI::OPERAND_MEMORY ||
                            (opcode.action == X86Action::LoadAddress && at == 1);
      if (isMemory && at + 5 <= count) {
        operands.push_back(memoryOperand(at));
        at += 4;
      } else if (operand.isImm()) {
        const bool isRelative = info[at].OperandType == llvm::MCOI::OPERAND_PCREL;
        operands.push_back({X86Operand::Immediate, 0, operand.getImm() + (isRelative ? next : 0)});
      } else if (operand.isReg() && registers[operand.getReg().id()].role == Role::General) {
        operands.push_back({X86Operand::Register, registers[operand.getReg().id()].index});
      } else if (operand.isReg() && registers[operand.getReg().id()].role == Role::Vector) {
        operands.push_back({X86Operand::Vector, registers[operand.getReg().id()].index});
      } else {
        operands.emplace_back();
      }
    }
    if (operands.empty())
      operands.emplace_back();
  }

  Value get(const X86Operand &operand, unsigned size) const {
    if (operand.kind == X86Operand::Memory)
      return cpu->load(operand.value, size);
    return truncated(
        operand.kind == X86Operand::Register ? cpu->registers[operand.index] : operand.value, size);
  }

  void set(const X86Operand &operand, unsigned size, Value value) {
    if (operand.kind == X86Operand::Memory) {
      cpu->store(operand.value, size, value);
    } else if (operand.kind == X86Operand::Register) {
      // A narrow write keeps the upper bits. Where those are unknown, compilers do not use them.
      Value &reg = cpu->registers[operand.index];
      const uint64_t upper = size < 4 ? reg.value_or(0) >> (8 * size) << (8 * size) : 0;
      reg = compute(Operation::Add, truncated(value, size), upper, 8);
    } else {
      forgetResults(size);
    }
  }

  std::optional<bool> conditionHolds() const {
    const uint64_t code = operands.back().value.value_or(static_cast<uint64_t>(Condition::Parity));
    return holds(cpu->flags, static_cast<Condition>(code & 14), code & 1);
  }

  /// A retpoline calls code that replaces or drops the return address, and returns:
  /// `mov %reg, (%rsp); ret` jumps to the register, and `lea 8(%rsp), %rsp; ret` returns.
  std::optional<Step> retpolineCalledAt(uint64_t target) const {
    constexpr uint64_t kRegisterBits = 0x00'00'38'00'04;
    const auto bytes = cpu->codeAt(target).readOr<std::array<uint8_t, 5>>(0, {});
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    if ((bits & ~kRegisterBits) == 0xc3'24'04'89'48)
      return Step{Step::Jump, next, cpu->registers[(bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7)]};
    if (cpu->codeAt(target).startsWith("\x48\x8d\x64\x24\x08\xc3"))
      return Step{Step::Return, next};
    return std::nullopt;
  }

  /// What a call or jump comes to if it is part of a retpoline, or goes to a thunk that is one.
  Step throughRetpoline(const Step &step) const {
    if (operands[0].kind != X86Operand::Immediate)
      return step;
    if (step.kind == Step::Call)
      if (const std::optional<Step> inner = retpolineCalledAt(*step.target))
        return *inner;
    const ByteView thunk = cpu->codeAt(*step.target);
    const std::optional<Step> inner =
        thunk.startsWith("\xe8") ? retpolineCalledAt(*step.target + 5 + thunk.readOr<int32_t>(1, 0))
                                 : std::nullopt;
    if (!inner)
      return step;
    if (step.kind == Step::Jump)
      return *inner;
    return inner->kind == Step::Jump ? Step{Step::Call, next, inner->target}
                                     : Step{Step::Next, next};
  }

  Step transferControl(const X86Opcode &opcode) {
    switch (opcode.action) {
    case X86Action::Call:
      return throughRetpoline({Step::Call, next, get(operands[0], 8)});
    case X86Action::Jump:
      return throughRetpoline({Step::Jump, next, get(operands[0], 8)});
    case X86Action::Branch:
      return {Step::Branch, next, get(operands[0], 8), conditionHolds()};
    case X86Action::Return:
      return {Step::Return, next};
    default:
      if (description().isTerminator() || description().isTrap() || description().isCall())
        return {};
      changeData(opcode);
      return {Step::Next, next};
    }
  }

  void changeData(const X86Opcode &opcode) {
    Value &rsp = cpu->registers[kRsp];
    const X86Operand &first = operands.front();
    const X86Operand &last = operands.back();
    switch (opcode.action) {
    case X86Action::Move:
      return set(first, opcode.size, get(last, opcode.sourceSize));
    case X86Action::MoveSigned:
      return set(first, opcode.size, signExtended(get(last, opcode.sourceSize), opcode.sourceSize));
    case X86Action::LoadAddress:
      return set(first, opcode.size, last.value);
    case X86Action::Arithmetic:
    case X86Action::Compare:
    case X86Action::Increment:
      return calculate(opcode);
    case X86Action::Push: {
      const Value value = get(first, 8);
      rsp = compute(Operation::Subtract, rsp, 8, 8);
      return cpu->store(rsp, 8, value);
    }
    case X86Action::Leave:
      rsp = cpu->registers[kRbp];
      return pop({X86Operand::Register, kRbp});
    case X86Action::Pop:
      return pop(first);
    case X86Action::WidenRax:
      cpu->registers[kRax] = signExtended(cpu->registers[kRax], 4);
      return;
    case X86Action::SetIf:
      return set(first, 1, conditionHolds());
    case X86Action::MoveIf: { // Destination, its old value, source, condition.
      const std::optional<bool> moves = operands.size() == 4 ? conditionHolds() : std::nullopt;
      return set(first, opcode.size,
                 moves ? get(operands[*moves ? 2 : 1], opcode.size) : std::nullopt);
    }
    case X86Action::MoveVector:
      return setVector(first, opcode.size, getVector(last, opcode.size));
    case X86Action::JoinVectors: // Destination, first source, second source.
      return setVector(first, 16, {getVector(operands[1], 8)[0], getVector(last, 8)[0]});
    case X86Action::XorVectors:
      if (last.kind == X86Operand::Vector && last.index == operands[1].index)
        return setVector(first, 16, {0, 0});
      return forgetResults(16);
    case X86Action::FillMemory:
      forgetFilled(cpu->registers[kRdi], cpu->registers[kRcx]);
      cpu->registers[kRcx].reset();
      return forgetResults(8);
    default:
      return forgetResults(opcode.size);
    }
  }

  Vectors::Halves getVector(const X86Operand &operand, unsigned size) {
    if (operand.kind == X86Operand::Memory) {
      cpu->vectorLoad = cpu->load(operand.value, 8);
      return cpu->loadVector(operand.value, size);
    }
    if (operand.kind != X86Operand::Vector)
      return {get(operand, size), size > 8 ? std::nullopt : Value(0)};
    const Vectors::Halves halves = cpu->vectors.get(operand.index);
    return {truncated(halves[0], size), size > 8 ? halves[1] : 0};
  }

  void setVector(const X86Operand &operand, unsigned size, const Vectors::Halves &halves) {
    if (operand.kind == X86Operand::Vector)
      cpu->vectors.set(operand.index, halves);
    else if (operand.kind == X86Operand::Memory)
      cpu->storeVector(operand.value, size, halves);
    else
      set(operand, size, halves[0]);
  }

  /// Each of `count` steps writes up to 8 bytes.
  void forgetFilled(Value address, Value count) {
    constexpr uint64_t kManySteps = 64;
    if (Cpu::isOnStack(address) && count && *count <= kManySteps)
      cpu->store(address, 8 * std::max<uint64_t>(*count, 1), std::nullopt);
    else if (Cpu::isOnStack(address))
      cpu->stack.forgetFrom(*address);
  }

  void pop(const X86Operand &destination) {
    Value &rsp = cpu->registers[kRsp];
    const Value value = cpu->load(rsp, 8);
    rsp = compute(Operation::Add, rsp, 8, 8);
    set(destination, 8, value);
  }

  void calculate(const X86Opcode &opcode) {
    // A register destination is listed again as the left operand; a memory one is not.
    const bool isUnary = opcode.action == X86Action::Increment || operands.size() == 1 ||
                         (operands.size() == 2 && description().getNumDefs() == 1);
    const X86Operand &left = operands[operands.size() - (isUnary ? 1 : 2)];
    const X86Operand &right = operands.back();
    Value a = get(left, opcode.size);
    Value b = isUnary ? 1 : get(right, opcode.size);
    if (!isUnary && left.kind == X86Operand::Register && right.kind == X86Operand::Register &&
        left.index == right.index &&
        (opcode.operation == Operation::Xor || opcode.operation == Operation::Subtract))
      a = b = 0;
    if (opcode.action != X86Action::Compare)
      set(operands.front(), opcode.size, compute(opcode.operation, a, b, opcode.size));
    cpu->flags = flagsOf(opcode.operation, a, b, opcode.size);
  }

  void forgetResults(unsigned storedSize) {
    const auto forget = [&](unsigned number) {
      const RegisterInfo reg = registers[number];
      if (reg.role == Role::General || reg.role == Role::HighByte)
        cpu->registers[reg.index].reset();
      else if (reg.role == Role::Vector)
        cpu->vectors.set(reg.index, {});
      else if (reg.role == Role::Flags)
        cpu->flags.reset();
    };
    for (unsigned at = 0; at < std::min(description().getNumDefs(), instruction->getNumOperands());
         ++at)
      if (instruction->getOperand(at).isReg())
        forget(instruction->getOperand(at).getReg().id());
    for (const llvm::MCPhysReg reg : description().implicit_defs())
      forget(reg);
    for (const X86Operand &operand : operands) {
      if (operand.kind == X86Operand::Memory && description().mayStore())
        cpu->store(operand.value, storedSize, std::nullopt);
      else if (operand.kind == X86Operand::Memory)
        cpu->vectorLoad = cpu->load(operand.value, 8);
    }
  }

  bool isWindows;
  Decoder decoder{Decoder::X86};
  std::vector<X86Opcode> opcodes;
  std::vector<RegisterInfo> registers;

  std::array<uint8_t, 4096> likelyLengths = {}; ///< By the first three bytes.
  std::vector<Decoded> recent = std::vector<Decoded>(4096);
  Decoded fresh;

  // The instruction being executed.
  Cpu *cpu = nullptr;
  const llvm::MCInst *instruction = nullptr;
  llvm::SmallVector<X86Operand, 8> operands;
  uint64_t next = 0;
};

} // namespace

std::unique_ptr<InstructionSet> makeX86(model::System system) {
  return std::make_unique<X86>(system);
}

} // namespace kernlink::host
