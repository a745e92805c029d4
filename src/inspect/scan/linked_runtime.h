#pragma once

#include "host/machine/host_file.h"
#include "model/binary.h"

namespace kernlink::scan {

/// The runtime that a linked binary asks for or holds, as far as it shows. Its images must be read.
std::optional<model::Runtime> linkedRuntime(const model::Binary &binary,
                                            const host::HostFile &file);

} // namespace kernlink::scan
