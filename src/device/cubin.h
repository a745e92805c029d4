#pragma once

#include "device/cubin_attributes.h"
#include "device/unpacker.h"
#include "formats/elf.h"

#include <llvm/ADT/DenseMap.h>

namespace kernlink::device {

/// The parts of a cubin that we read, found through its section headers or from its start.
struct CubinTables {
  elf::Header header = {};
  elf::SymbolTable symbols = {};
  std::vector<elf::Section> sections = {};
  ByteView moduleAttributes = {};
  llvm::DenseMap<uint64_t, ByteView> kernelAttributes{}; ///< By the index of the code section.
  bool hasCode = true;                                   ///< If not, no body is judged.
};

bool isKernelSymbol(const elf::Symbol &symbol);

/// Adds the kernels and variables to `image`.
llvm::Error readCubinTables(const CubinTables &tables, model::NamePool &names, model::Image &image);

/// Reads a compressed cubin from its first bytes alone. False, with `image` unchanged, unless
/// they prove to have the usual layout . `tableBytes` is a guess at where
/// the tables end, and is set to where they do.
bool readCubinPrefix(Unpacker &unpacker, model::NamePool &names, model::Image &image,
                     uint64_t &tableBytes);

} // namespace kernlink::device
