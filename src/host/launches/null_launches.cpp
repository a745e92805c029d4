#include "host/launches/null_launches.h"

#include "host/machine/callees.h"

namespace kernlink::host {
namespace {

/// A grid and a block of dim3(0), each in two registers.
constexpr std::array<uint64_t, 4> kNullShapes{uint64_t{1} << 32, 1, uint64_t{1} << 32, 1};

/// How many of the shapes' registers are known. Nothing if any argument rules the launch out.
std::optional<unsigned> agreementWithNullLaunch(const Arguments &arguments) {
  if (arguments[0] != 0 || arguments[5] != 0)
    return std::nullopt;
  unsigned known = 0;
  for (const auto [index, expected] : llvm::enumerate(kNullShapes)) {
    const Value value = truncated(arguments[1 + index], expected == 1 ? 4 : 8);
    if (value && value != expected)
      return std::nullopt;
    known += value.has_value();
  }
  return known;
}

} // namespace

void NullLaunchFinder::examine(const SeenCall &call) {
  const std::optional<unsigned> known = agreementWithNullLaunch(call.arguments);
  if (!known)
    return;
  if (call.target && launchesItsArgument(*call.target))
    launches.insert(call.site);
  if (call.target)
    unfollowed.erase(call.site);
  else if (known == kNullShapes.size())
    unfollowed.insert(call.site);
}

void NullLaunchFinder::examineAfter(uint64_t address) {

  Cpu cpu(code.program);
  Step step{Step::Next, address};
  for (int count = 0; count < 40 && step.kind == Step::Next; ++count)
    step = code.instructions.execute(cpu, code.program.bytesAt(step.next), step.next);
  const CallingConvention &convention = code.instructions.convention();
  const Arguments arguments = convention.withShapesByValue(cpu, convention.argumentsIn(cpu), 1);
  if ((step.kind != Step::Call && step.kind != Step::Jump) || !agreementWithNullLaunch(arguments))
    return;
  if (step.target)
    return examine(
        {step.next, throughLinkageTable(code.program, code.instructions, *step.target), arguments});

  // The callee's address was worked out earlier in the function.
  const Functions::Range function = code.functions.around(address);
  if (function.size() != 0 && !walked.insert(function.start).second)
    return;
  examine({step.next, std::nullopt, arguments});

  for (const SeenCall &call : code.walker.callsOf(function).value_or(std::vector<SeenCall>()))
    examine(call);
}

/// Unoptimized, a function of CUDA's headers stands before the runtime's.
bool NullLaunchFinder::launchesItsArgument(uint64_t callee) {

  const auto [known, isNew] = callees.try_emplace(callee);
  if (!isNew)
    return known->second;
  if (code.runtime.isLaunch(callee))
    return known->second = true;
  const Functions::Range function = code.functions.around(callee);
  if (function.start != callee)
    return false;
  return known->second =
             llvm::any_of(code.walker.callsOf(function, {0}).value_or(std::vector<SeenCall>()),
                          [](const SeenCall &call) {
                            return call.kind == RuntimeCalls::Kind::Launch && call.isCertain &&
                                   call.arguments[0] == 0;
                          });
}

} // namespace kernlink::host
