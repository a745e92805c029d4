// Where calls really go.
#pragma once

#include "host/machine/instruction_set.h"

#include <map>
#include <set>

namespace kernlink::host {

/// Whether an imported function of this name never returns.
bool neverReturns(llvm::StringRef name);

/// `target`, or the function behind it if it is a PLT entry or the like.
uint64_t throughLinkageTable(const Program &program, InstructionSet &instructions, uint64_t target);

/// The targets, and the GOT slots and PLT entries that lead to them, each with its target.
std::map<uint64_t, uint64_t> waysTo(const Program &program, InstructionSet &instructions,
                                    const std::set<uint64_t> &targets);

} // namespace kernlink::host
