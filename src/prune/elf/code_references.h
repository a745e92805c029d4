// Addresses that the machine code of a linked file takes, which no relocation shows any more.
#pragma once

#include "prune/elf/host_file.h"

namespace kernlink::prune {

/// All are called from any thread. Data among the code may be taken for instructions. That keeps a
/// set in place needlessly, which is the safe mistake.
struct AddressVisitors {
  /// Whether an address is worth a closer look.
  llvm::function_ref<bool(uint64_t)> isInSet;
  /// Code forms an address within these bytes.
  llvm::function_ref<void(uint64_t address, uint64_t size)> onAddress;
  /// Code seems to hold this number, which may be an address or anything else.
  llvm::function_ref<void(uint64_t)> onNumber;
};

/// Searches the instructions that start within `size` bytes from `start` of a code section.
void findCodeReferences(const HostFile &file, const elf::Section &code, uint64_t start,
                        uint64_t size, const AddressVisitors &visitors);

} // namespace kernlink::prune
