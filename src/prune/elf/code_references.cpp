// We match the few instructions that compilers take the address of data with:
//   x86-64    lea disp32(%rip); movabs of an offset from the GOT, in the large code model
//   AArch64   adr; adrp, then add
//   both      the address itself as 32 bits, in a program that is not position-independent
#include "prune/elf/code_references.h"

#include "host/machine/decoder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace kernlink::prune {
namespace {

uint64_t gotAddress(const HostFile &file) {
  for (const llvm::StringRef name : {".got.plt", ".got"})
    for (const elf::Section &section : file.sections)
      if (section.name == name)
        return section.address;
  return 0;
}

/// Decoding that starts anywhere falls into step with the real instructions within a few of them.
bool startsInstruction(ByteView code, uint64_t offset) {
  constexpr uint64_t kRunUpBytes = 256;
  thread_local const host::Decoder decoder(host::Decoder::X86);
  llvm::MCInst instruction;
  uint64_t at = offset - std::min(offset, kRunUpBytes);
  while (at < offset)
    at += std::max<uint64_t>(decoder.decode(code.from(at), at, instruction), 1);
  return at == offset;
}

/// In hundreds of megabytes, some bytes of other instructions read as a lea into the images.
void visitLea(const elf::Section &code, uint64_t offset, const AddressVisitors &visitors) {
  const uint64_t target = code.address + offset + 7 + code.bytes.readOr<int32_t>(offset + 3, 0);
  if (!visitors.isInSet(target))
    return;
  if (startsInstruction(code.bytes, offset))
    visitors.onAddress(target, 1);
  else
    visitors.onNumber(target);
}

void searchX86(const elf::Section &code, uint64_t start, uint64_t end, uint64_t got,
               const AddressVisitors &visitors) {
  using Lanes = uint8_t __attribute__((vector_size(16)));
  for (uint64_t at = start; at < end; at += sizeof(Lanes)) {
    std::array<char, sizeof(Lanes) + 2> tail{};
    const char *bytes = code.bytes.data() + at;
    if (!code.bytes.holds(at, tail.size())) {
      std::ranges::copy(code.bytes.from(at).text(), tail.begin());
      bytes = tail.data();
    }
    Lanes prefix;
    Lanes opcode;
    Lanes operands;
    std::memcpy(&prefix, bytes, sizeof prefix);
    std::memcpy(&opcode, bytes + 1, sizeof opcode);
    std::memcpy(&operands, bytes + 2, sizeof operands);
    const auto isLea = (opcode == 0x8d) & ((operands & 0xc7) == 5);
    const auto hits = ((prefix & 0xf8) == 0x48) & (isLea | ((opcode & 0xf8) == 0xb8));
    for (auto [half, lanes] : llvm::enumerate(std::bit_cast<std::array<uint64_t, 2>>(hits & 1))) {
      for (; lanes != 0; lanes &= lanes - 1) {
        const uint64_t offset = at + 8 * half + std::countr_zero(lanes) / 8;
        if (code.bytes.readOr<uint8_t>(offset + 1, 0) == 0x8d)
          visitLea(code, offset, visitors);
        else
          visitors.onNumber(got + code.bytes.readOr<uint64_t>(offset + 2, 0));
      }
    }
  }
}

void searchAArch64(ByteView code, uint64_t address, uint64_t size,
                   const AddressVisitors &visitors) {
  constexpr uint64_t kPageBytes = 4096;
  constexpr uint64_t kBytesToAdd = 256;
  for (uint64_t at = 0; at < size; at += 4) {
    const auto word = code.readOr<uint32_t>(at, 0);
    if ((word & 0x1f000000) != 0x10000000)
      continue;
    const int64_t distance = llvm::SignExtend64<21>((word >> 3 & 0x1ffffc) | (word >> 29 & 3));
    if (word >> 31 == 0) {
      visitors.onAddress(address + at + distance, 1);
      continue;
    }
    const uint64_t page = llvm::alignDown(address + at, kPageBytes) + distance * kPageBytes;
    visitors.onAddress(page, kPageBytes);
    // A page at the edge of a section is shared with other data, so there the rest decides.
    for (uint64_t later = at + 4; later < at + kBytesToAdd; later += 4) {
      const auto add = code.readOr<uint32_t>(later, 0);
      if ((add & 0xffc00000) == 0x91000000 && (add >> 5 & 31) == (word & 31)) {
        visitors.onAddress(page + (add >> 10 & 0xfff), 1);
        break;
      }
    }
  }
}

} // namespace

void findCodeReferences(const HostFile &file, const elf::Section &code, uint64_t start,
                        uint64_t size, const AddressVisitors &visitors) {
  const ByteView bytes = code.bytes.from(start);
  size = std::min(size, bytes.size());
  if (file.header.e_machine == llvm::ELF::EM_X86_64)
    searchX86(code, start, start + size, gotAddress(file), visitors);
  else
    searchAArch64(bytes, code.address + start, size, visitors);
  if (file.header.e_type == llvm::ELF::ET_EXEC)
    for (uint64_t at = 0; at < size; ++at)
      visitors.onNumber(bytes.readOr<uint32_t>(at, 0));
}

} // namespace kernlink::prune
