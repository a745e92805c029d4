#include "host/launches/opt_ins.h"

namespace kernlink::host {
namespace {

constexpr model::OptIns kAnything{UINT32_MAX, true};
// Of cudaFuncAttribute.
constexpr uint64_t kMaxDynamicSharedMemorySize = 8;
constexpr uint64_t kNonPortableClusterSizeAllowed = 14;

} // namespace

/// Another file may opt in with a handle that it finds in a table, is given or gets back.
OptInFinder::OptInFinder(const Program &program, const Forwarding &forwarding)
    : program(program), forwarding(forwarding) {
  for (const auto &[slot, pointer] : program.pointers())
    if (forwarding.handles.contains(pointer))
      if (const Program::Region *region = program.regionAt(slot);
          !region || !region->section->name.starts_with(".got"))
        byHandle[pointer] = kAnything;
}

void OptInFinder::examine(uint64_t function, llvm::ArrayRef<SeenCall> calls,
                          std::set<uint64_t> named) {
  for (const SeenCall &call : calls) {
    const bool leavesFile =
        call.kind == RuntimeCalls::Kind::None && (!call.target || program.importAt(*call.target));
    named.erase(call.target.value_or(0));
    for (const Value argument : call.arguments) {
      named.erase(argument.value_or(0));
      if (leavesFile && argument && forwarding.handles.contains(*argument))
        byHandle[*argument] = kAnything;
    }
    // What a forwarder is given is seen at its callers.
    if (forwarding.forwarders.contains(function))
      continue;
    for (const Request &request : call.requests)
      if (request.kind == RuntimeCalls::Kind::Attribute)
        add(request);
    isAnythingAllowed |= call.kind == RuntimeCalls::Kind::None && call.requests.empty() &&
                         forwarding.forwarders.contains(call.target.value_or(0));
  }
  for (const uint64_t handle : named)
    byHandle[handle] = kAnything;
}

void OptInFinder::add(const Request &request) {
  const bool setsShared =
      request.attribute.value_or(kMaxDynamicSharedMemorySize) == kMaxDynamicSharedMemorySize;
  const bool setsClusters =
      request.attribute.value_or(kNonPortableClusterSizeAllowed) == kNonPortableClusterSizeAllowed;
  if (!request.subject) {
    isAnythingAllowed |= setsShared || setsClusters;
    return;
  }
  model::OptIns &known = byHandle[*request.subject];
  if (setsShared)
    known.sharedBytes = std::max<uint32_t>(known.sharedBytes, request.amount.value_or(UINT32_MAX));
  known.hasLargeClusters |= setsClusters;
}

model::OptIns OptInFinder::of(uint64_t handle) const {
  if (isAnythingAllowed)
    return kAnything;
  const auto found = byHandle.find(handle);
  return found == byHandle.end() ? model::OptIns() : found->second;
}

} // namespace kernlink::host
