#include "reduce/culprit.h"

#include "launcher/compare/layout.h"

namespace kernlink::reduce {

std::vector<Culprit> culpritsOf(const compare::Mismatch &mismatch, const Observation &seen) {
  const std::vector<manifest::Layout> &host = seen.host.layouts;
  const std::vector<manifest::Layout> &device = seen.device.layouts;
  const auto partner =
      std::ranges::find(seen.device.entities, mismatch.deviceSymbol, &manifest::Entity::symbol);
  if (mismatch.kind != compare::Mismatch::LayoutDiffers || partner == seen.device.entities.end())
    return {};

  // The pairs of types that stand in one place, from the outside in.
  std::vector<Culprit> pairs;
  std::set<std::pair<uint64_t, uint64_t>> known;
  const auto add = [&](uint64_t onHost, uint64_t onDevice) {
    if (onHost < host.size() && onDevice < device.size() && known.emplace(onHost, onDevice).second)
      pairs.push_back({onHost, onDevice});
  };
  for (const auto [onHost, onDevice] : llvm::zip(mismatch.host.values, partner->values))
    add(onHost.layout, onDevice.layout);

  std::vector<Culprit> culprits;
  compare::LayoutComparer comparer(seen.host, seen.device, /*comparesPointees=*/false);
  for (size_t next = 0; next < pairs.size();) {
    const auto [onHost, onDevice] = pairs[next++];
    add(host[onHost].pointee, device[onDevice].pointee);
    for (const manifest::Member &member : host[onHost].members)
      for (const manifest::Member &twin : device[onDevice].members)
        if (member.name == twin.name)
          add(member.layout, twin.layout);
    const auto difference = comparer.compare({"value", 0, onHost, {}}, {"value", 0, onDevice, {}});
    if (difference && difference->cause == mismatch.cause)
      culprits.insert(culprits.begin(), {onHost, onDevice});
  }
  return culprits;
}

bool isMovedByNvcc(uint64_t onDevice, const std::vector<manifest::Layout> &layouts) {
  return !layouts[onDevice].note.empty() ||
         llvm::any_of(layouts[onDevice].members, [&](const manifest::Member &member) {
           return isMovedByNvcc(member.layout, layouts);
         });
}

} // namespace kernlink::reduce
