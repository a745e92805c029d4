// What a linked file offers to other files, as far as GPU code depends on it.
#pragma once

#include "host/launches/host_code.h"
#include "host/launches/launches.h"
#include "model/binary.h"

namespace kernlink::host {

/// Sets `exported` for the handles and variables that other files can see.
void nameExports(const Program &program, llvm::ArrayRef<model::Registration *> registrations,
                 model::NamePool &names);

std::vector<model::SharedFunction>
sharedFunctions(HostCode &code, llvm::ArrayRef<FollowedLaunch> launches, model::NamePool &names);

} // namespace kernlink::host
