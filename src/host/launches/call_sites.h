// What only a search of all the code can show, since no constructor leads there.
#pragma once

#include "host/launches/null_launches.h"

namespace kernlink::host {

/// Calls are named by their return addresses.
struct CallSites {
  std::set<uint64_t> registrations = {};
  std::set<uint64_t> pushes = {};
  bool isWhole = true;
};

/// Finds every direct call of `entryPoints` and of `pushers`, and shows `nullLaunches` where to
/// look. It is one pass, because large files have hundreds of megabytes of code.
CallSites findCallSites(const HostCode &code, const std::set<uint64_t> &entryPoints,
                        const std::set<uint64_t> &pushers, NullLaunchFinder &nullLaunches);

/// The calls that branches alone lead to from `starts`.
std::set<uint64_t> callsReachedFrom(const Program &program, InstructionSet &instructions,
                                    const std::set<uint64_t> &starts);

} // namespace kernlink::host
