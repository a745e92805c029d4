// Names for addresses, where the file has symbols. No verdict needs them.
#pragma once

#include "host/machine/program.h"
#include "model/binary.h"

#include <map>

namespace kernlink::host {

/// .symtab, unless the file is stripped.
elf::SymbolTable fullestSymbols(const Program &program);

/// Fills in the source file of each function, by address, that a local symbol describes.
void findSourceFiles(const Program &program, std::map<uint64_t, std::string> &functions);

/// Fills in the mangled name of each function or variable, by address, that a symbol describes.
void findFunctionNames(const Program &program, std::map<uint64_t, std::string> &functions);

std::vector<model::NullLaunch> describeNullLaunches(const Program &program, model::NamePool &names,
                                                    llvm::ArrayRef<uint64_t> sites);

} // namespace kernlink::host
