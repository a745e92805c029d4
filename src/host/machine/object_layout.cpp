// Links one object file, as far as interpreting it needs, so that the rest of this folder sees no
// difference from a shared library. The formulas are those of the x86-64 and AArch64 ELF ABIs.
#include "host/machine/program.h"

#include <llvm/Support/MathExtras.h>

namespace kernlink::host {
namespace {

using namespace llvm::ELF;

struct RelocationInputs {
  uint64_t symbol; ///< With the addend.
  uint64_t addend;
  uint64_t place;
  uint64_t gotEntry;
  uint64_t got;
};

/// Sets `width` bits, from bit `shift` on, of the `bytes` at the place.
struct Patch {
  uint64_t value = 0;
  unsigned bytes = 0;
  unsigned shift = 0;
  unsigned width = 64;
};

Patch x86Patch(uint32_t type, const RelocationInputs &in) {
  switch (type) {
  case R_X86_64_64:
    return {in.symbol, 8};
  case R_X86_64_32:
  case R_X86_64_32S:
    return {in.symbol, 4};
  case R_X86_64_PC32:
  case R_X86_64_PLT32:
    return {in.symbol - in.place, 4};
  case R_X86_64_PC64:
    return {in.symbol - in.place, 8};
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX:
    return {in.gotEntry + in.addend - in.place, 4};
  case R_X86_64_GOTPC32:
    return {in.got + in.addend - in.place, 4};
  case R_X86_64_GOTPC64:
    return {in.got + in.addend - in.place, 8};
  case R_X86_64_GOT64:
    return {in.gotEntry - in.got + in.addend, 8};
  case R_X86_64_GOTOFF64:
  case R_X86_64_PLTOFF64:
    return {in.symbol - in.got, 8};
  default:
    return {};
  }
}

/// ADRP keeps the two low bits of its page distance apart from the rest.
Patch pagePatch(uint64_t target, uint64_t place, uint32_t instruction) {
  const uint64_t pages = (target >> 12) - (place >> 12);
  return {(instruction & 0x9f00001f) | (pages & 3) << 29 | ((pages >> 2) & 0x7ffff) << 5, 4};
}

Patch aarch64Patch(uint32_t type, const RelocationInputs &in, uint32_t instruction) {
  const auto low12 = [](uint64_t address, unsigned scale) {
    return Patch{(address & 0xfff) >> scale, 4, 10, 12};
  };
  switch (type) {
  case R_AARCH64_ABS64:
    return {in.symbol, 8};
  case R_AARCH64_CALL26:
  case R_AARCH64_JUMP26:
    return {(in.symbol - in.place) >> 2, 4, 0, 26};
  case R_AARCH64_CONDBR19:
    return {(in.symbol - in.place) >> 2, 4, 5, 19};
  case R_AARCH64_ADR_PREL_PG_HI21:
    return pagePatch(in.symbol, in.place, instruction);
  case R_AARCH64_ADR_GOT_PAGE:
    return pagePatch(in.gotEntry, in.place, instruction);
  case R_AARCH64_ADD_ABS_LO12_NC:
  case R_AARCH64_LDST8_ABS_LO12_NC:
    return low12(in.symbol, 0);
  case R_AARCH64_LDST16_ABS_LO12_NC:
    return low12(in.symbol, 1);
  case R_AARCH64_LDST32_ABS_LO12_NC:
    return low12(in.symbol, 2);
  case R_AARCH64_LDST64_ABS_LO12_NC:
    return low12(in.symbol, 3);
  case R_AARCH64_LD64_GOT_LO12_NC:
    return low12(in.gotEntry, 3);
  case R_AARCH64_LD64_GOTPAGE_LO15:
    return {(in.gotEntry - in.got) >> 3, 4, 10, 12};
  case R_AARCH64_MOVW_UABS_G0_NC:
    return {in.symbol, 4, 5, 16};
  case R_AARCH64_MOVW_UABS_G1_NC:
    return {in.symbol >> 16, 4, 5, 16};
  case R_AARCH64_MOVW_UABS_G2_NC:
    return {in.symbol >> 32, 4, 5, 16};
  case R_AARCH64_MOVW_UABS_G3:
    return {in.symbol >> 48, 4, 5, 16};
  default:
    return {};
  }
}

void applyPatch(const Patch &patch, std::string &bytes, uint64_t offset) {
  if (patch.bytes == 0 || !ByteView(bytes).holds(offset, patch.bytes))
    return;
  uint64_t word = 0;
  std::memcpy(&word, &bytes[offset], patch.bytes);
  const uint64_t mask = llvm::maskTrailingOnes<uint64_t>(patch.width) << patch.shift;
  word = (word & ~mask) | ((patch.value << patch.shift) & mask);
  std::memcpy(&bytes[offset], &word, patch.bytes);
}

} // namespace

llvm::Error Program::layOutObject() {
  // Imports, the GOT and the code come first, so that short branches reach across them.
  importBase = 0x10000;
  const uint64_t gotAddress = llvm::alignTo(importBase + linkSymbols.size() * kImportBytes, 4096);
  uint64_t next = gotAddress + linkSymbols.size() * 8;
  sectionAddresses.resize(allSections.size());
  for (const bool wantCode : {true, false}) {
    for (const auto [index, section] : llvm::enumerate(allSections)) {
      if (!(section.flags & SHF_ALLOC) || ((section.flags & SHF_EXECINSTR) != 0) != wantCode)
        continue;
      if (section.size > uint64_t{1} << 40)
        return fail("section {0} claims {1} bytes", section.name, section.size);
      sectionAddresses[index] = llvm::alignTo(next + 1, 64);
      next = sectionAddresses[index] + section.size;
      sortedRegions.push_back({sectionAddresses[index], section.size, section.bytes, &section});
    }
  }
  for (uint64_t index = 0; index < linkSymbols.size(); ++index)
    loaderWrites.emplace_back(gotAddress + index * 8, addressOf(linkSymbols, index));
  for (const elf::Section &section : allSections)
    if (section.type == SHT_RELA && section.info < allSections.size())
      relocate(section, gotAddress);
  return llvm::Error::success();
}

void Program::relocate(const elf::Section &relocations, uint64_t gotAddress) {
  const elf::Section &target = allSections[relocations.info];
  const auto region = std::ranges::lower_bound(sortedRegions, sectionAddresses[relocations.info],
                                               {}, &Region::address);
  if (region == sortedRegions.end() || region->section != &target || target.name == ".eh_frame" ||
      region->bytes.data() != target.bytes.data())
    return;
  std::string &bytes = relocatedBytes.emplace_back(target.bytes.text());
  region->bytes = ByteView(bytes);
  elf::forEachRelocation(relocations, [&](const elf::Relocation &relocation) {
    const uint64_t index = relocation.getSymbol();
    uint64_t symbol = addressOf(linkSymbols, index);
    if (importAt(symbol) == "_GLOBAL_OFFSET_TABLE_")
      symbol = gotAddress;
    const auto addend = static_cast<uint64_t>(relocation.r_addend);
    const RelocationInputs inputs{symbol + addend, addend, region->address + relocation.r_offset,
                                  gotAddress + index * 8, gotAddress};
    applyPatch(machine() == EM_X86_64
                   ? x86Patch(relocation.getType(), inputs)
                   : aarch64Patch(relocation.getType(), inputs,
                                  region->bytes.readOr<uint32_t>(relocation.r_offset, 0)),
               bytes, relocation.r_offset);
  });
}

} // namespace kernlink::host
