#pragma once

#include "host/launches/host_code.h"

namespace kernlink::host {

/// Those of `handles` that nothing can launch: only their own stubs and their registration, whose
/// calls are at `registrationSites`, name them.
std::set<uint64_t> unusedHandles(HostCode &code, const std::set<uint64_t> &handles,
                                 const std::set<uint64_t> &registrationSites);

} // namespace kernlink::host
