#include "inspect/rules/linking/diversions.h"

#include "inspect/link/known_libraries.h"
#include "support/demangle.h"

namespace kernlink::rules {
namespace {

void addLinkersDiversions(const LinkedFile &file, std::vector<Diversion> &diversions) {
  std::vector<Diversion> unused;
  for (const LinkedModule &linked : file.modules)
    linked.forEachRegistration([&](const model::Registration &kernel) {
      if (kernel.isUnused && !isProbe(kernel.name))
        unused.push_back({kernel.name, &linked, nullptr});
    });
  if (unused.empty())
    return;
  std::unordered_multimap<model::Name, const LinkedModule *> used;
  for (const LinkedModule &linked : file.modules)
    for (const model::Registration &kernel : linked.module.kernels)
      if (!kernel.isUnused)
        used.emplace(kernel.name, &linked);
  // Of several copies that are in use, we cannot tell which took its place.
  for (const Diversion &diversion : unused)
    if (used.count(diversion.kernel) == 1)
      diversions.push_back({diversion.kernel, diversion.own, used.find(diversion.kernel)->second});
}

using Launched = std::pair<const LinkedModule *, const model::Registration *>;

std::unordered_map<uint64_t, Launched> kernelsByHandle(const LinkedFile &file) {
  std::unordered_map<uint64_t, Launched> kernels;
  for (const LinkedModule &linked : file.modules)
    linked.forEachRegistration(
        [&](const model::Registration &kernel) { kernels[kernel.handle] = {&linked, &kernel}; });
  return kernels;
}

void addLoadersDiversions(const ReplacedFunctions::value_type &replaced,
                          std::vector<Diversion> &diversions) {
  const auto &[meeting, pairs] = replaced;
  const auto winners = kernelsByHandle(*meeting.first);
  const auto losers = kernelsByHandle(*meeting.second);
  for (const auto &[first, second] : pairs) {
    std::unordered_map<model::Name, Launched> launched;
    for (const uint64_t handle : first->launchedHandles)
      if (const auto found = winners.find(handle); found != winners.end())
        launched[found->second.second->name] = found->second;
    for (const uint64_t handle : second->launchedHandles) {
      const auto own = losers.find(handle);
      const auto other =
          own == losers.end() ? launched.end() : launched.find(own->second.second->name);
      // One handle for both is interposed-kernel.
      if (other != launched.end() &&
          !areBound(meeting, other->second.second->exported, own->second.second->exported))
        diversions.push_back({other->first, own->second.first, other->second.first, &meeting});
    }
  }
}

} // namespace

/// A file has a template kernel only if it uses it, but has a header's static one in any case. Only
/// a template's name holds its return type.
bool Diversion::isCertain() const {
  return meeting ? meeting->isCertain : demangled(kernel.view()).starts_with("void ");
}

std::vector<Diversion> diversionsOf(const LinkedFile &file, const ReplacedFunctions &replaced) {
  std::vector<Diversion> diversions;
  if (file.linkedBinary())
    addLinkersDiversions(file, diversions);
  for (const auto &entry : replaced)
    if (entry.first.second == &file)
      addLoadersDiversions(entry, diversions);
  return diversions;
}

} // namespace kernlink::rules
