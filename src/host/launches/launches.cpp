// `kernel<<<grid, block>>>(…)` pushes the grid and the block, and calls the kernel's stub. The stub
// pops them, and gives them to the runtime with its handle. Any of these may have been inlined.
#include "host/launches/launches.h"

#include "host/launches/opt_ins.h"
#include "host/machine/host_symbols.h"
#include "support/limits.h"

#include <atomic>

namespace kernlink::host {
namespace {

using CallKind = RuntimeCalls::Kind;

/// Whether no other file can have registered the address.
bool isOwn(uint64_t address, const Program &program) {
  const Program::Region *region = program.regionAt(address);
  if (!region || region->section->name.contains("plt") || program.importAt(address))
    return false;
  // A program has its own address for what it takes from a library.
  const elf::SymbolTable &symbols = program.symbols();
  for (uint64_t index = 1; program.isProgram() && index < symbols.size(); ++index)
    if (program.addressOf(symbols, index) == address)
      return false;
  return true;
}

class LaunchReader {
public:
  LaunchReader(HostCode &code, const LaunchQuestion &question, NullLaunchFinder &nullLaunches)
      : code(code), question(question), nullLaunches(nullLaunches),
        forwarding{code.functions,
                   {llvm::make_first_range(question.registeringConstructors).begin(),
                    llvm::make_first_range(question.registeringConstructors).end()}},
        optIns(code.program, forwarding) {}

  FollowedLaunches read() {
    const auto starts = llvm::to_vector(candidates());
    walkSideBySide(starts);
    for (const uint64_t function : starts) {
      readLaunchesOf(function);
      optIns.examine(function, callsOf(function), std::move(namedHandles[function]));
    }
    for (FollowedLaunch &launch : result.launches)
      launch.optIns = optIns.of(launch.handle);
    findEarlyLaunches();
    describeStrayAddresses();
    return std::move(result);
  }

private:
  bool isHandle(Value address) const { return address && forwarding.handles.contains(*address); }

  std::set<uint64_t> candidates() {
    std::set<uint64_t> starts;
    // With retpolines, far calls or calls through registers, a search finds no call at all.
    if (question.sites.registrations.empty()) {
      optIns.allowAnything();
      for (uint64_t index = 0; index < code.functions.size(); ++index)
        starts.insert(code.functions[index].start);
    }
    for (const uint64_t site : question.sites.pushes)
      starts.insert(code.functions.around(site - 1).start);
    const std::set<uint64_t> callers = searchForUses();
    for (const uint64_t function : llvm::make_first_range(namedHandles))
      starts.insert(function);
    for (const uint64_t site : question.sites.registrations)
      if (const uint64_t start = code.functions.around(site - 1).start;
          code.runtime.isLinkedIn() || !holdsPush(start))
        starts.erase(start);
    starts.insert(callers.begin(), callers.end());
    findForwarders(callers);
    if (!forwarding.forwarders.empty())
      code.findReferences(
          {forwarding.forwarders.begin(), forwarding.forwarders.end()},
          [&](uint64_t place, uint64_t) { starts.insert(code.functions.around(place).start); });
    starts.erase(0);
    return starts;
  }

  /// Fills in `namedHandles`, and gives the functions that make a request themselves.
  std::set<uint64_t> searchForUses() {
    const std::map<uint64_t, CallKind> functions = code.runtime.publicFunctions();
    std::set<uint64_t> targets(forwarding.handles.begin(), forwarding.handles.end());
    for (const uint64_t function : llvm::make_first_range(functions))
      targets.insert(function);
    std::set<uint64_t> callers;
    code.findReferences(targets, [&](uint64_t place, uint64_t target) {
      const uint64_t user = code.functions.around(place).start;
      const auto called = functions.find(target);
      if (called == functions.end())
        namedHandles[user].insert(target);
      else if (called->second == CallKind::Query)
        result.asksAboutGpu = true;
      else if (called->second == CallKind::Exchange ||
               (called->second == CallKind::Attribute && user == 0))
        optIns.allowAnything();
      else if (!functions.contains(user) && !code.runtime.namelessFunctions().contains(user))
        callers.insert(user);
    });
    return callers;
  }

  /// Those of `callers` that pass their own first or second argument on as a request's subject.
  void findForwarders(const std::set<uint64_t> &callers) {
    const Arguments marks = {0x5eed'0000'0000'1000, 0x5eed'0000'0000'2000};
    const Forwarding none{code.functions};
    Walker walker(code.program, code.instructions, code.runtime, &none);
    for (const uint64_t start : callers) {
      const Functions::Range function = code.functions.around(start);
      if (function.size() > kMaxForwarderBytes || namedHandles.contains(start))
        continue;
      bool forwards = false;
      bool hasOwnSubject = false;
      for (const SeenCall &call : walker.callsOf(function, marks).value_or(std::vector<SeenCall>()))
        for (const Request &request : call.requests)
          (request.subject && llvm::is_contained(marks, request.subject) ? forwards
                                                                         : hasOwnSubject) = true;
      if (forwards && !hasOwnSubject)
        forwarding.forwarders.insert(start);
    }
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
      Walker walker(code.program, question.instructionsOfThread(), runtime, &forwarding);
      for (size_t index = 0; (index = next++) < starts.size();)
        calls[index] = walker.callsOf(code.functions.around(starts[index]));
    });
    for (auto [start, found] : llvm::zip(starts, calls)) {
      if (!found)
        optIns.allowAnything();
      std::ignore = keep(start, std::move(found));
    }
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
      for (const Request &request : call.requests)
        readRequest(request, call, function);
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
        add({*kernel, call.site, function,
             push->requests.empty() ? model::LaunchConfiguration()
                                    : push->requests[0].configuration,
             push->isCertain});
      }
    }
  }

  void readRequest(const Request &request, const SeenCall &call, uint64_t function) {
    if (!request.subject || request.kind == CallKind::Push || request.kind == CallKind::Attribute)
      return;
    const uint64_t subject = *request.subject;
    if (request.launches() && isHandle(subject))
      return add({subject, call.site, function, request.configuration,
                  call.isCertain && request.isCertain});
    const bool isOnStack = Cpu::isOnStack(subject);
    if ((!request.launches() && question.variables.contains(subject)) ||
        (!isOnStack && !isOwn(subject, code.program)))
      return;
    result.strayAddresses.push_back({{code.program.location(call.site - 1), ""},
                                     code.runtime.nameOf(request.callee).str(),
                                     request.launches(),
                                     isOnStack ? 0 : subject});
    strayFunctions.push_back(function);
  }

  void describeStrayAddresses() {
    std::map<uint64_t, std::string> names;
    for (const auto [stray, function] : llvm::zip(result.strayAddresses, strayFunctions)) {
      names[function];
      if (stray.address != 0)
        names[stray.address];
    }
    findFunctionNames(code.program, names);
    for (auto [stray, function] : llvm::zip(result.strayAddresses, strayFunctions)) {
      stray.place.function = names[function];
      stray.symbol = names[stray.address];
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

  Forwarding forwarding;
  OptInFinder optIns;
  std::map<uint64_t, std::set<uint64_t>> namedHandles; ///< By the function that refers to them.

  FollowedLaunches result;
  std::vector<uint64_t> strayFunctions; ///< Where each of its stray addresses is given.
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
  sites.reserve(launches.size());
  for (const FollowedLaunch &launch : launches) {
    model::LaunchSite &site = sites.emplace_back(
        model::LaunchSite{launch.handle,
                          {program.location(launch.site - 1), names[launch.function]},
                          launch.configuration,
                          launch.optIns});
    if (launch.earlyConstructor != 0)
      site.earlyConstructor = {program.location(launch.earlyConstructor),
                               names[launch.earlyConstructor]};
    site.isAlwaysEarly = launch.isAlwaysEarly;
    site.isUnconditional = launch.isUnconditional;
  }
  return sites;
}

} // namespace kernlink::host
