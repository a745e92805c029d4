// LLVM names an opcode by mnemonic, width and operand form: ADD64ri8 adds an immediate to a 64-bit
// register.
#include "host/machine/x86_decoder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace kernlink::host {
namespace {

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

} // namespace

X86Decoder::X86Decoder()
    : opcodes(decoder.instructions().getNumOpcodes()), registers(decoder.registers().getNumRegs()) {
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

const X86Instruction &X86Decoder::decodeAnew(ByteView code, uint64_t start) {
  const auto length = static_cast<uint8_t>(decoder.decode(code, 0, instruction));
  const bool isKept = start != 0 && length != 0 && length <= sizeof start;
  X86Instruction &result = isKept ? recent[slotOf(start, length)] : unkept;
  result = {.bytes = isKept ? firstOf(start, length) : 0, .length = length};
  if (length == 0)
    return result;
  if (isKept)
    likelyLengths[slotOf(start, 3)] = length;
  X86Opcode &opcode = opcodes[instruction.getOpcode()];
  if (opcode.action == X86Action::Unclassified)
    opcode = classifyX86(decoder.instructions().getName(instruction.getOpcode()));
  result.opcode = opcode;
  const llvm::MCInstrDesc &description = decoder.instructions().get(instruction.getOpcode());
  result.endsPath = description.isTerminator() || description.isTrap() || description.isCall();
  readOperands(description, result);
  readResults(description, result);
  return result;
}

void X86Decoder::readOperands(const llvm::MCInstrDesc &description, X86Instruction &result) const {
  if (result.opcode.usesRax)
    result.operands.push_back({X86Operand::Register, kRax});
  const llvm::ArrayRef<llvm::MCOperandInfo> info = description.operands();
  const unsigned count = std::min<unsigned>(instruction.getNumOperands(), info.size());
  for (unsigned at = 0; at < count; ++at) {
    const llvm::MCOperand &operand = instruction.getOperand(at);
    const RegisterInfo reg = operand.isReg() ? registers[operand.getReg().id()] : RegisterInfo();
    const bool isMemory = info[at].OperandType == llvm::MCOI::OPERAND_MEMORY ||
                          (result.opcode.action == X86Action::LoadAddress && at == 1);
    X86Operand &form = result.operands.emplace_back();
    if (isMemory && at + 5 <= count) {
      form = memoryOperand(at);
      at += 4;
    } else if (operand.isImm()) {
      const bool isRelative = info[at].OperandType == llvm::MCOI::OPERAND_PCREL;
      form = {X86Operand::Immediate, isRelative ? X86Operand::NextInstruction : X86Operand::Zero};
      form.offset = operand.getImm();
    } else if (reg.role == Role::General || reg.role == Role::Vector) {
      form = {reg.role == Role::General ? X86Operand::Register : X86Operand::Vector, reg.index};
    }
  }
  if (result.operands.empty())
    result.operands.emplace_back();
}

void X86Decoder::readResults(const llvm::MCInstrDesc &description, X86Instruction &result) const {
  const auto add = [&](unsigned number) {
    const RegisterInfo reg = registers[number];
    if (reg.role == Role::General || reg.role == Role::HighByte)
      result.writtenRegisters |= 1U << reg.index;
    else if (reg.role == Role::Vector)
      result.writtenVectors |= 1U << reg.index;
    result.writesFlags |= reg.role == Role::Flags;
  };
  result.resultCount = description.getNumDefs();
  result.mayStore = description.mayStore();
  for (const llvm::MCOperand &operand :
       llvm::ArrayRef(instruction.begin(), instruction.end()).take_front(result.resultCount))
    if (operand.isReg())
      add(operand.getReg().id());
  for (const llvm::MCPhysReg reg : description.implicit_defs())
    add(reg);
}

/// Memory takes five operands: base, scale, index, displacement and segment.
X86Operand X86Decoder::memoryOperand(unsigned first) const {
  const llvm::MCOperand *parts = &instruction.getOperand(first);
  if (!parts[1].isImm() || !parts[3].isImm())
    return {X86Operand::Memory, X86Operand::Unknown};
  const X86Operand form{X86Operand::Memory, addressPart(parts[0]), addressPart(parts[2]),
                        static_cast<uint8_t>(parts[1].getImm()),
                        static_cast<uint64_t>(parts[3].getImm())};
  if (!parts[4].isReg() || registers[parts[4].getReg().id()].role != Role::ThreadSegment)
    return form;
  // The stack protector's canary, %fs:0x28, only has to equal itself.
  const bool isCanary =
      form.base == X86Operand::Zero && form.index == X86Operand::Zero && form.offset == 0x28;
  return {isCanary ? X86Operand::Immediate : X86Operand::Untracked};
}

uint8_t X86Decoder::addressPart(const llvm::MCOperand &operand) const {
  if (!operand.isReg())
    return X86Operand::Unknown;
  if (!operand.getReg())
    return X86Operand::Zero;
  const RegisterInfo reg = registers[operand.getReg().id()];
  if (reg.role == Role::InstructionPointer)
    return X86Operand::NextInstruction;
  return reg.role == Role::General ? reg.index : uint8_t{X86Operand::Unknown};
}

} // namespace kernlink::host
