#include "host/launches/call_sites.h"

#include "host/machine/callees.h"
#include "support/limits.h"

#include <ranges>

namespace kernlink::host {

CallSites findCallSites(const HostCode &code, const std::set<uint64_t> &entryPoints,
                        const std::set<uint64_t> &pushers, NullLaunchFinder &nullLaunches) {
  // Pieces stay in the cache across the searches. They overlap, so that no match is cut in two.
  constexpr uint64_t kPieceBytes = 512 * 1024;
  constexpr uint64_t kOverlap = 256;

  std::set<uint64_t> targets = entryPoints;
  targets.insert(pushers.begin(), pushers.end());
  const std::map<uint64_t, uint64_t> ways = waysTo(code.program, code.instructions, targets);
  CallSites sites{.isWhole = ways.size() <= kMaxWaysToRuntime};
  for (const Program::Region &region : code.program.regions()) {
    for (uint64_t at = 0; region.isCode() && at < region.bytes.size(); at += kPieceBytes) {
      const ByteView piece(region.bytes.text().substr(at, kPieceBytes + kOverlap));
      for (const auto &[way, target] : ways | std::views::take(kMaxWaysToRuntime)) {
        std::set<uint64_t> &found =
            entryPoints.contains(target) ? sites.registrations : sites.pushes;
        code.instructions.findCalls(piece, region.address + at, way,
                                    [&](uint64_t site) { found.insert(site); });
      }
      code.instructions.findZeroedArguments(
          piece, region.address + at, [&](uint64_t start) { nullLaunches.examineAfter(start); });
    }
  }
  return sites;
}

std::set<uint64_t> callsReachedFrom(const Program &program, InstructionSet &instructions,
                                    const std::set<uint64_t> &starts) {

  std::vector<uint64_t> pending(starts.begin(), starts.end());
  std::set<uint64_t> seen;
  std::set<uint64_t> calls;
  while (!pending.empty() && seen.size() < kMaxSearchedInstructions) {
    const uint64_t address = pending.back();
    pending.pop_back();
    if (!seen.insert(address).second)
      continue;
    Stores none;
    Cpu cpu(program, none);
    const Step step = instructions.execute(cpu, program.bytesAt(address), address);
    if (step.kind == Step::Call)
      calls.insert(step.next);
    if (step.kind == Step::Next || step.kind == Step::Call || step.kind == Step::Branch)
      pending.push_back(step.next);
    if ((step.kind == Step::Jump || step.kind == Step::Branch) && step.target)
      pending.push_back(*step.target);
  }
  return calls;
}

} // namespace kernlink::host
