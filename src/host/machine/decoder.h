#pragma once

#include "support/byte_view.h"

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>

#include <memory>

namespace kernlink::host {

/// LLVM's disassembler for one architecture. LLVM installs no header of opcode or register
/// numbers, so users go by their names.
class Decoder {
public:
  enum Architecture : uint8_t { X86, AArch64 };

  explicit Decoder(Architecture architecture);
  ~Decoder();

  /// The instruction's length, or 0 if the bytes are none.
  uint64_t decode(ByteView code, uint64_t address, llvm::MCInst &instruction) const;

  const llvm::MCInstrInfo &instructions() const;
  const llvm::MCRegisterInfo &registers() const;

  /// The members of a class such as "GR32".
  llvm::ArrayRef<llvm::MCPhysReg> registerClass(llvm::StringRef name) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts;
};

} // namespace kernlink::host
