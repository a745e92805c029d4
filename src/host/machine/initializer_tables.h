#pragma once

#include "host/machine/instruction_set.h"

namespace kernlink::host {

/// The tables of constructors that Microsoft's C runtime walks on its way from `entryPoint`, in the
/// order in which they run.
std::vector<Program::Table>
findInitializerTables(const Program &program, InstructionSet &instructions, uint64_t entryPoint);

} // namespace kernlink::host
