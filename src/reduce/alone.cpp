#include "reduce/alone.h"

#include "launcher/compare/layout.h"
#include "launcher/nvcc/reconcile.h"
#include "reduce/class_text.h"
#include "reduce/merge.h"

namespace kernlink::reduce {
namespace {

using manifest::Layout;
using manifest::Member;

/// Adds the classes that differ, from `pair` inwards.
void collectDiffering(Culprit pair, const Observation &seen, compare::LayoutComparer &comparer,
                      std::set<const Layout *> &found) {
  const Layout &host = seen.host.layouts[pair.onHost];
  const Layout &device = seen.device.layouts[pair.onDevice];
  if (found.contains(&host) ||
      !comparer.compare({"", 0, pair.onHost, {}}, {"", 0, pair.onDevice, {}}))
    return;
  found.insert({&host, &device});
  for (const Member &member : host.members)
    for (const Member &twin : device.members)
      if (member.name == twin.name)
        collectDiffering({member.layout, twin.layout}, seen, comparer, found);
}

} // namespace

std::string aloneFromBothSides(Culprit culprit, const Observation &seen,
                               llvm::StringRef deviceMacro) {
  compare::LayoutComparer comparer(seen.host, seen.device, /*comparesPointees=*/false);
  std::set<const Layout *> differing;
  collectDiffering(culprit, seen, comparer, differing);
  const ClassStyle style{[&](const Layout &layout) { return differing.contains(&layout); }};
  const auto host = writeClassAndKernel(culprit.onHost, seen.host.layouts, style);
  const auto device = writeClassAndKernel(culprit.onDevice, seen.device.layouts, style);
  return host && device ? mergeSides(*host, *device, deviceMacro, Grain::Lines) : "";
}

std::vector<std::string> aloneAsDeclared(const DeclaredClass &declared, llvm::StringRef text) {
  const nvcc::PreprocessedText source(text);
  ClassStyle style;
  style.hasNoUniqueAddress = [&](const Member &member) {
    return source.declarationAt(member.place.file, member.place.line).contains("no_unique_address");
  };
  // nvcc lays out plain members as the host compiler does.
  style.isKept = [&](const Layout &layout) {
    return (layout.members.empty() && !layout.isScalar()) ||
           llvm::any_of(layout.members, [&](const Member &member) {
             return nvcc::isBase(member) || style.hasNoUniqueAddress(member) ||
                    style.isKept(declared.layouts[member.layout]);
           });
  };
  std::vector<std::string> programs;
  for (const bool hasConstructors : {false, true}) {
    style.hasConstructors = hasConstructors;
    if (const auto lines = writeClassAndKernel(declared.index, declared.layouts, style))
      programs.push_back(mergeSides(*lines, *lines, "", Grain::Lines));
  }
  return programs;
}

} // namespace kernlink::reduce
