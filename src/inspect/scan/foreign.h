// Files that may hold GPU code in a form that we do not read.
#pragma once

#include "formats/elf.h"
#include "model/cause.h"

namespace kernlink::scan {

/// What kind of compiled file this is, unless it is one that we read, or none at all.
std::optional<model::Cause> foreignKind(ByteView start);

/// Whether an unread file shows any sign of CUDA or HIP.
bool mentionsGpuCode(ByteView bytes);

/// Why the registration in a host file that we do read is out of our reach, if it is.
std::optional<model::Cause> hiddenRegistration(ByteView file,
                                               llvm::ArrayRef<elf::Section> sections);

} // namespace kernlink::scan
