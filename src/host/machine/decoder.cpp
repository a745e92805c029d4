#include "host/machine/decoder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace kernlink::host {
namespace {

const llvm::Target &findLlvmTarget(const llvm::Triple &triple) {
  [[maybe_unused]] static const bool registered = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
    return true;
  }();
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

} // namespace

struct Decoder::Parts {
  explicit Parts(Architecture architecture)
      : triple(architecture == X86 ? "x86_64-linux-gnu" : "aarch64-linux-gnu"),
        target(findLlvmTarget(triple)), registers(target.createMCRegInfo(triple)),
        instructions(target.createMCInstrInfo()),
        assembly(target.createMCAsmInfo(*registers, triple, {})),
        subtarget(target.createMCSubtargetInfo(triple, "", architecture == X86 ? "" : "+all")),
        context(triple, assembly.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)) {}

  llvm::Triple triple;
  const llvm::Target &target;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
};

Decoder::Decoder(Architecture architecture) : parts(std::make_unique<Parts>(architecture)) {}
Decoder::~Decoder() = default;

uint64_t Decoder::decode(ByteView code, uint64_t address, llvm::MCInst &instruction) const {
  constexpr size_t kLongestInstruction = 15;
  uint64_t size = 0;
  instruction.clear();
  const auto status = parts->disassembler->getInstruction(
      instruction, size, llvm::arrayRefFromStringRef(code.text().take_front(kLongestInstruction)),
      address, llvm::nulls());
  return status == llvm::MCDisassembler::Success ? size : 0;
}

const llvm::MCInstrInfo &Decoder::instructions() const { return *parts->instructions; }
const llvm::MCRegisterInfo &Decoder::registers() const { return *parts->registers; }

llvm::ArrayRef<llvm::MCPhysReg> Decoder::registerClass(llvm::StringRef name) const {
  for (const llvm::MCRegisterClass &candidate : registers().regclasses())
    if (registers().getRegClassName(&candidate) == name)
      return {candidate.begin(), candidate.end()};
  return {};
}

} // namespace kernlink::host
