// `kernel<<<grid, block>>>(…)` pushes the grid and the block, and calls the kernel's stub. The stub
// pops them, and gives them to the runtime with its handle. Any of these may have been inlined.
#include "host/launches/launches.h"

#include "host/machine/host_symbols.h"

#include <atomic>

namespace kernlink::host {
namespace {

using CallKind = RuntimeCalls::Kind;

/// A dim3 takes two registers. All 0 unless it is known.
model::Shape shapeIn(Value xAndY, Value z) {
  if (!xAndY || !z)
    return {};
  const model::Shape shape{static_cast<uint32_t>(*xAndY), static_cast<uint32_t>(*xAndY >> 32),
                           static_cast<uint32_t>(*z)};
  return model::volumeOf(shape) == 0 ? model::Shape{} : shape;
}

class LaunchReader {
public:
  LaunchReader(HostCode &code, const LaunchQuestion &question, NullLaunchFinder &nullLaunches)
      : code(code), question(question), nullLaunches(nullLaunches) {}

  FollowedLaunches read() {
    const auto starts = llvm::to_vector(candidates());
    walkSideBySide(starts);
    for (const uint64_t function : starts)
      readLaunchesOf(function);
    findEarlyLaunches();
    return std::move(result);
  }

private:
  bool isHandle(Value address) const {
    return address && question.registeringConstructors.contains(*address);
  }

  std::set<uint64_t> candidates() {
    std::set<uint64_t> starts;
    // With retpolines, far calls or calls through registers, a search finds no call at all.
    if (question.sites.registrations.empty()) {
      for (uint64_t index = 0; index < code.functions.size(); ++index)
        starts.insert(code.functions[index].start);
    }
    for (const uint64_t site : question.sites.pushes)
      starts.insert(code.functions.around(site - 1).start);
    // Code may also give a handle to the runtime itself.
    const auto handles = llvm::make_first_range(question.registeringConstructors);
    code.findReferences({handles.begin(), handles.end()}, [&](uint64_t place, uint64_t) {
      starts.insert(code.functions.around(place).start);
    });
    for (const uint64_t site : question.sites.registrations)
      if (const uint64_t start = code.functions.around(site - 1).start;
          code.runtime.isLinkedIn() || !holdsPush(start))
        starts.erase(start);
    starts.erase(0);
    return starts;
  }

  bool holdsPush(uint64_t start) const {
    const auto site = question.sites.pushes.upper_bound(start);
    return site != question.sites.pushes.end() && code.functions.around(start).holds(*site);
  }

  void walkSideBySide(llvm::ArrayRef<uint64_t> starts) {
    std::vector<std::optional<std::vector<SeenCall>>> calls(starts.size());
    std::atomic<size_t> next = 0;
    question.share([&] {
      RuntimeCalls runtime(code.runtime, question.instructionsOfThread());
      Walker walker(code.program, question.instructionsOfThread(), runtime);
      for (size_t index = 0; (index = next++) < starts.size();)
        calls[index] = walker.callsOf(code.functions.around(starts[index]));
    });
    for (auto [start, found] : llvm::zip(starts, calls))
      std::ignore = keep(start, std::move(found));
  }

  llvm::ArrayRef<SeenCall> keep(uint64_t start, std::optional<std::vector<SeenCall>> calls) {
    if (!calls && holdsPush(start))
      result.intricateFunction = start;
    const std::vector<SeenCall> &kept = walks[start] =
        std::move(calls).value_or(std::vector<SeenCall>());
    for (const SeenCall &call : kept)
      nullLaunches.examine(call);
    return kept;
  }

  /// None if `start` is not that of a function.
  llvm::ArrayRef<SeenCall> callsOf(uint64_t start) {
    if (const auto known = walks.find(start); known != walks.end())
      return known->second;
    const Functions::Range function = code.functions.around(start);
    return function.start == start ? keep(start, code.walker.callsOf(function))
                                   : llvm::ArrayRef<SeenCall>();
  }

  /// The kernel that the call launches with the grid and block that were pushed before it.
  Value pushedKernelOf(const SeenCall &call, unsigned depth = 0) {

    if (isHandle(call.target))
      return call.target;
    if (call.kind == CallKind::GetKernel && isHandle(call.arguments[1]))
      return call.arguments[1];
    if (call.followsPop && isHandle(call.arguments[0]))
      return call.arguments[0];
    if (!call.target || call.kind != CallKind::None || depth > 2)
      return std::nullopt;
    const llvm::ArrayRef<SeenCall> inner = callsOf(*call.target);
    // A function that only passes its arguments on calls little else.
    const unsigned next = inner.size() <= 3 ? depth + 1 : UINT_MAX;
    for (const SeenCall &candidate : inner)
      if (const Value kernel = candidate.push == 0 ? pushedKernelOf(candidate, next) : std::nullopt)
        return kernel;
    return std::nullopt;
  }

  void readLaunchesOf(uint64_t function) {
    const llvm::ArrayRef<SeenCall> calls = callsOf(function);
    std::set<uint64_t> usedPushes;
    for (const SeenCall &call : calls) {
      if (call.kind == CallKind::Launch && !call.followsPop && isHandle(call.arguments[0]))
        add({*call.arguments[0], call.site, function, shapeIn(call.arguments[3], call.arguments[4]),
             call.isCertain});
      if (call.push == 0)
        continue;
      const bool looksInside = call.push && !usedPushes.contains(*call.push);
      const Value kernel = pushedKernelOf(call, looksInside ? 0 : UINT_MAX);
      if (!kernel)
        continue;
      const SeenCall *push = std::ranges::find(calls, call.push, &SeenCall::site);
      if (push == calls.end()) {
        add({*kernel, call.site, function});
      } else {
        usedPushes.insert(push->site);
        add({*kernel, call.site, function, shapeIn(push->arguments[2], push->arguments[3]),
             push->isCertain});
      }
    }
  }

  void add(const FollowedLaunch &launch) {
    byFunction.emplace(launch.function, result.launches.size());
    result.launches.push_back(launch);
  }

  void findEarlyLaunches() {
    const std::vector<Value> constructors = code.program.constructors();
    for (const auto [index, constructor] : llvm::enumerate(constructors))
      turns.try_emplace(constructor.value_or(0), index);
    size_t last = 0;
    for (const FollowedLaunch &launch : result.launches)
      last = std::max(last, registeringTurn(launch));
    std::set<uint64_t> registering;
    for (const uint64_t constructor : llvm::make_second_range(question.registeringConstructors))
      registering.insert(constructor);
    for (const Value constructor : llvm::ArrayRef(constructors).take_front(last))
      if (constructor && !registering.contains(*constructor))
        visitEarly(*constructor);
  }

  size_t registeringTurn(const FollowedLaunch &launch) {
    size_t first = SIZE_MAX;
    for (const auto &[handle, constructor] :
         llvm::make_range(question.registeringConstructors.equal_range(launch.handle)))
      first = std::min(first, turns[constructor]);
    return first;
  }

  void visitEarly(uint64_t constructor) {
    for (std::vector<std::pair<uint64_t, bool>> pending{{constructor, true}}; !pending.empty();) {
      const auto [function, isCertain] = pending.back();
      pending.pop_back();
      // An earlier constructor that reaches a function finds all that a later one would.
      if (visitedEarly.contains({function, true}) ||
          !visitedEarly.emplace(function, isCertain).second)
        continue;
      for (const size_t index :
           llvm::make_second_range(llvm::make_range(byFunction.equal_range(function)))) {
        FollowedLaunch &launch = result.launches[index];
        if (turns[constructor] < registeringTurn(launch) && !launch.isAlwaysEarly) {
          launch.earlyConstructor = constructor;
          launch.isAlwaysEarly = isCertain && launch.isUnconditional;
        }
      }
      for (const SeenCall &call : callsOf(function))
        if (call.target && call.kind == CallKind::None && !isHandle(call.target) &&
            !code.runtime.namelessFunctions().contains(*call.target))
          pending.emplace_back(*call.target, isCertain && call.isCertain);
    }
  }

  HostCode &code;
  const LaunchQuestion &question;
  NullLaunchFinder &nullLaunches;

  FollowedLaunches result;
  std::unordered_map<uint64_t, std::vector<SeenCall>> walks;
  std::multimap<uint64_t, size_t> byFunction;
  std::map<uint64_t, size_t> turns; ///< When each constructor runs.
  std::set<std::pair<uint64_t, bool>> visitedEarly;
};

} // namespace

FollowedLaunches followLaunches(HostCode &code, const LaunchQuestion &question,
                                NullLaunchFinder &nullLaunches) {
  return LaunchReader(code, question, nullLaunches).read();
}

std::vector<model::LaunchSite> describeLaunches(const Program &program,
                                                llvm::ArrayRef<FollowedLaunch> launches) {
  std::map<uint64_t, std::string> names;
  for (const FollowedLaunch &launch : launches) {
    names[launch.function];
    names[launch.earlyConstructor];
  }
  findFunctionNames(program, names);
  std::vector<model::LaunchSite> sites;
  for (const FollowedLaunch &launch : launches) {
    model::LaunchSite &site = sites.emplace_back(model::LaunchSite{
        launch.handle, {program.location(launch.site - 1), names[launch.function]}, launch.block});
    if (launch.earlyConstructor != 0)
      site.earlyConstructor = {program.location(launch.earlyConstructor),
                               names[launch.earlyConstructor]};
    site.isAlwaysEarly = launch.isAlwaysEarly;
  }
  return sites;
}

} // namespace kernlink::host
