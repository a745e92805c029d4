// The instructions of x86-64 that compilers put in constructors and around launches.
#include "host/machine/instruction_set.h"
#include "host/machine/x86_decoder.h"
#include "support/byte_search.h"

namespace kernlink::host {
namespace {

constexpr uint32_t kAlwaysPreserved = 1 << kRbx | 1 << kRsp | 1 << kRbp | 0xf000;
constexpr std::array<uint8_t, 6> kSystemVArguments{kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr CallingConvention kSystemV{kSystemVArguments, kRax, kRsp, kAlwaysPreserved, 8};
constexpr std::array<uint8_t, 4> kWindowsArguments{kRcx, kRdx, kR8, kR9};
constexpr CallingConvention kWindows{
    kWindowsArguments, kRax, kRsp, kAlwaysPreserved | 1 << kRsi | 1 << kRdi, 8, true};

class X86 final : public InstructionSet {
public:
  explicit X86(model::System system) : isWindows(system == model::System::Windows) {}

  const CallingConvention &convention() const override { return isWindows ? kWindows : kSystemV; }

  Step execute(Cpu &state, ByteView code, uint64_t address) override {
    instruction = &decoder.decode(code);
    if (instruction->length == 0)
      return {};
    cpu = &state;
    operands = instruction->operands;
    next = address + instruction->length;
    return transferControl(instruction->opcode);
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
    // A displacement's last byte is near zero, unless the file is huge.
    const auto reach = static_cast<uint8_t>(
        std::min<uint64_t>(std::max(targets.highest(), address + code.size()) >> 24, 127));
    const auto isNear = [reach](ByteChunk::Lanes c) {
      return c + static_cast<uint8_t>(reach + 1) <= static_cast<uint8_t>(2 * reach + 1);
    };
    const auto isRelative = [](ByteChunk::Lanes c) {
      return ((c & 0xfe) == 0xe8) | ((c & 0xc7) == 0x05);
    };
    const auto movesImmediate = [](ByteChunk::Lanes c) { return (c & 0xf8) == 0xb8; };
    for (uint64_t start = 0; start < code.size(); start += ByteChunk::kBytes) {
      const ByteChunk opcodes(code.text(), start);
      const uint64_t relative = opcodes.whereEach(isRelative);
      for (uint64_t hits = (relative | opcodes.whereEach(movesImmediate)) &
                           ByteChunk(code.text(), start + 4).whereEach(isNear);
           hits != 0; hits &= hits - 1) {
        const unsigned bit = std::countr_zero(hits);
        const uint64_t at = start + bit + 1;
        const uint64_t target =
            code.readOr<int32_t>(at, 0) + (relative >> bit & 1) * (address + at + 4);
        if (targets.contains(target) && code.holds(at, 4))
          visit(address + at, target);
      }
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
  Value addressPart(uint8_t part) const {
    if (part < X86Operand::Zero)
      return cpu->registers[part];
    return part == X86Operand::Unknown ? std::nullopt : Value(part == X86Operand::Zero ? 0 : next);
  }

  /// The immediate, or the memory's address.
  Value valueOf(const X86Operand &operand) const {
    const Value base = addressPart(operand.base);
    const Value index = addressPart(operand.index);
    return base && index ? Value(*base + operand.scale * *index + operand.offset) : std::nullopt;
  }

  Value get(const X86Operand &operand, unsigned size) const {
    if (operand.kind == X86Operand::Memory)
      return cpu->load(valueOf(operand), size);
    if (operand.kind == X86Operand::Register)
      return truncated(cpu->registers[operand.base], size);
    return operand.kind == X86Operand::Immediate ? truncated(valueOf(operand), size) : std::nullopt;
  }

  void set(const X86Operand &operand, unsigned size, Value value) {
    if (operand.kind == X86Operand::Memory) {
      cpu->store(valueOf(operand), size, value);
    } else if (operand.kind == X86Operand::Register) {
      // A narrow write keeps the upper bits. Where those are unknown, compilers do not use them.
      Value &reg = cpu->registers[operand.base];
      const uint64_t upper = size < 4 ? reg.value_or(0) >> (8 * size) << (8 * size) : 0;
      reg = compute(Operation::Add, truncated(value, size), upper, 8);
    } else {
      forgetResults(size);
    }
  }

  std::optional<bool> conditionHolds() const {
    const uint64_t code =
        get(operands.back(), 8).value_or(static_cast<uint64_t>(Condition::Parity));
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
      if (instruction->endsPath)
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
      return set(first, opcode.size,
                 last.kind == X86Operand::Memory ? valueOf(last) : std::nullopt);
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
      if (last.kind == X86Operand::Vector && last.base == operands[1].base)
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
      cpu->vectorLoad = cpu->load(valueOf(operand), 8);
      return cpu->loadVector(valueOf(operand), size);
    }
    if (operand.kind != X86Operand::Vector)
      return {get(operand, size), size > 8 ? std::nullopt : Value(0)};
    const Vectors::Halves halves = cpu->vectors.get(operand.base);
    return {truncated(halves[0], size), size > 8 ? halves[1] : 0};
  }

  void setVector(const X86Operand &operand, unsigned size, const Vectors::Halves &halves) {
    if (operand.kind == X86Operand::Vector)
      cpu->vectors.set(operand.base, halves);
    else if (operand.kind == X86Operand::Memory)
      cpu->storeVector(valueOf(operand), size, halves);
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
                         (operands.size() == 2 && instruction->resultCount == 1);
    const X86Operand &left = operands[operands.size() - (isUnary ? 1 : 2)];
    const X86Operand &right = operands.back();
    Value a = get(left, opcode.size);
    Value b = isUnary ? 1 : get(right, opcode.size);
    if (!isUnary && left.kind == X86Operand::Register && right.kind == X86Operand::Register &&
        left.base == right.base &&
        (opcode.operation == Operation::Xor || opcode.operation == Operation::Subtract))
      a = b = 0;
    if (opcode.action != X86Action::Compare)
      set(operands.front(), opcode.size, compute(opcode.operation, a, b, opcode.size));
    cpu->flags = flagsOf(opcode.operation, a, b, opcode.size);
  }

  void forgetResults(unsigned storedSize) {
    for (const X86Operand &operand : operands) {
      if (operand.kind == X86Operand::Memory && instruction->mayStore)
        cpu->store(valueOf(operand), storedSize, std::nullopt);
      else if (operand.kind == X86Operand::Memory)
        cpu->vectorLoad = cpu->load(valueOf(operand), 8);
    }
    for (uint32_t left = instruction->writtenRegisters; left != 0; left &= left - 1)
      cpu->registers[std::countr_zero(left)].reset();
    for (uint32_t left = instruction->writtenVectors; left != 0; left &= left - 1)
      cpu->vectors.set(std::countr_zero(left), {});
    if (instruction->writesFlags)
      cpu->flags.reset();
  }

  bool isWindows;
  X86Decoder decoder;

  // The instruction being executed.
  Cpu *cpu = nullptr;
  const X86Instruction *instruction = nullptr;
  llvm::ArrayRef<X86Operand> operands;
  uint64_t next = 0;
};

} // namespace

std::unique_ptr<InstructionSet> makeX86(model::System system) {
  return std::make_unique<X86>(system);
}

} // namespace kernlink::host
