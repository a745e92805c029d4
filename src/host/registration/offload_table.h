#pragma once

#include "host/machine/program.h"
#include "model/binary.h"

namespace kernlink::host {

/// What LLVM's new offload driver lists for registration. An object that it builds has this table
/// and no constructor; the device link adds one that walks the table.
llvm::Expected<model::Module> readOffloadTable(const Program &program, model::NamePool &names);

} // namespace kernlink::host
