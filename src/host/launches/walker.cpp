#include "host/launches/walker.h"

#include "host/machine/callees.h"
#include "support/limits.h"

#include <llvm/ADT/BitVector.h>

#include <map>

namespace kernlink::host {
namespace {

/// Makes `value` unknown unless `other` agrees. True if that changed it.
bool meet(Value &value, Value other) {
  if (!value || value == other)
    return false;
  value.reset();
  return true;
}

/// An address, and the push of the launch that is under way there, or 0.
using Point = std::pair<uint64_t, uint64_t>;

struct PathState {
  Cpu cpu;
  Value push = 0;
  bool followsPop = false;
  uint64_t escaped = UINT64_MAX; ///< Any callee may write to the stack from here up.
  llvm::BitVector passed = {};   ///< The calls that were made, by their number.

  /// Compilers let launches share their last instructions, so their paths are kept apart till then.
  Point at(uint64_t address) const { return {address, followsPop ? push.value_or(0) : 0}; }

  bool join(const PathState &other) {
    bool hasChanged = cpu.stack.meet(other.cpu.stack);
    for (const auto [mine, theirs] : llvm::zip(cpu.registers, other.cpu.registers))
      hasChanged |= meet(mine, theirs);
    hasChanged |= meet(push, other.push) || (followsPop && !other.followsPop) ||
                  other.escaped < escaped || passed.test(other.passed);
    followsPop &= other.followsPop;
    escaped = std::min(escaped, other.escaped);
    passed &= other.passed;
    return hasChanged;
  }
};

} // namespace

class Walker::Walk {
public:
  /// `outer` is the walk of the caller, if this one looks into a callee.
  Walk(Walker &walker, Functions::Range function, Walk *outer = nullptr)
      : walker(walker), outer(outer), convention(walker.instructions.convention()),
        function(function), work(kMaxStepsPerFunctionByte * function.size()),
        code(walker.program.bytesAt(function.start)), covered(function.size()),
        isJoin(function.size()) {}

  std::optional<std::vector<SeenCall>> run(const Arguments &arguments) {
    PathState start{Cpu(walker.program)};
    start.cpu.registers[convention.stackPointer] = Cpu::kStackTop - convention.returnAddressBytes;
    for (const auto [reg, value] : llvm::zip(convention.arguments, arguments))
      start.cpu.registers[reg] = value;
    return runFrom(start);
  }

private:
  std::optional<std::vector<SeenCall>> runFrom(const PathState &start) {
    reach(function.start, start);
    // Sweeping on, and not going back at once, lets each pass take up what many rare paths changed.
    for (Point last; work > 0 && (!pending.empty() || reachNextCase()); follow(last)) {
      const auto next = pending.lower_bound(last);
      last = pending.extract(next == pending.end() ? pending.begin() : next).value();
    }
    if (work <= 0)
      return std::nullopt;
    std::vector<SeenCall> result;
    result.reserve(calls.size());
    for (auto &[call, number] : llvm::make_second_range(calls)) {
      call.isCertain = alwaysPassed && number < alwaysPassed->size() && (*alwaysPassed)[number];
      result.push_back(std::move(call));
    }
    return result;
  }

  void reach(uint64_t address, const PathState &state) {
    work -= static_cast<int64_t>(state.cpu.stack.size() + state.passed.size() / 64);
    const auto [known, isNew] = joins.try_emplace(state.at(address), state);
    isJoin.set(address - function.start);
    known->second.cpu.flags.reset();
    known->second.cpu.vectors = {};
    if (isNew)
      known->second.cpu.stack.dropUnknown();
    if (isNew || known->second.join(state))
      pending.insert(known->first);
  }

  /// We do not read the tables of a `switch`. Any code that nothing else leads to may be a case.
  bool reachNextCase() {
    const int offset = atSwitch ? covered.find_first_unset_in(swept, covered.size()) : -1;
    if (offset < 0)
      return false;
    swept = offset + 1;
    pending.insert(atSwitch->at(function.start + offset));
    reach(function.start + offset, *atSwitch);
    return true;
  }

  void follow(Point start) {
    PathState state = joins.at(start);
    uint64_t address = start.first;
    while (--work > 0) {
      const Step step =
          walker.instructions.execute(state.cpu, code.from(address - function.start), address);
      if (step.kind == Step::Stop)
        return;
      covered.set(address - function.start, std::min(step.next, function.end) - function.start);
      if (step.kind == Step::Return)
        return leave(state);
      if (step.kind == Step::Jump)
        return jump(step, state);
      if (step.kind == Step::Branch && step.taken != false)
        jump(step, state);
      if ((step.kind == Step::Branch && step.taken == true) ||
          (step.kind == Step::Call && !call(step, state)) || !function.holds(step.next))
        return;
      address = step.next;
      if (isJoin[address - function.start] && joins.contains(state.at(address)))
        return reach(address, state);
    }
  }

  void jump(const Step &step, const PathState &state) {
    if (step.target && function.holds(*step.target))
      return reach(*step.target, state);
    if (!step.target && !atSwitch)
      atSwitch = state;
    else if (!step.target)
      atSwitch->join(state);
    if (PathState last = state; call(step, last))
      leave(last);
  }

  void leave(const PathState &state) {
    if (!alwaysPassed)
      alwaysPassed = state.passed;
    *alwaysPassed &= state.passed;
  }

  void note(const SeenCall &seen, PathState &state) {
    auto &[known, number] =
        calls.try_emplace(state.at(seen.site), seen, calls.size()).first->second;
    meet(known.target, seen.target);
    for (const auto [mine, theirs] : llvm::zip(known.arguments, seen.arguments))
      meet(mine, theirs);
    meet(known.push, seen.push);
    known.followsPop &= seen.followsPop;
    std::erase_if(known.requests, [&](const Request &request) {
      return std::ranges::find(seen.requests, request.site, &Request::site) == seen.requests.end();
    });
    for (Request &request : known.requests)
      request.meet(*std::ranges::find(seen.requests, request.site, &Request::site));
    state.passed.resize(calls.size());
    state.passed.set(number);
  }

  /// The requests that a callee makes with what this call gives it.
  std::vector<Request> forwardedBy(const SeenCall &call, const PathState &state, bool isJump) {
    // cudaLaunchKernelEx calls a lambda, which is given the addresses of its arguments.
    const bool isNested = outer && !outer->outer;
    const Forwarding &forwarding = *walker.forwarding;
    const auto isGiven = [&](Value argument) {
      return argument &&
             (forwarding.handles.contains(*argument) || (isNested && Cpu::isOnStack(argument)));
    };
    const bool isKnown = forwarding.forwarders.contains(*call.target);
    if ((outer && !isNested) || (!isKnown && llvm::none_of(call.arguments, isGiven)))
      return {};
    const Functions::Range callee = forwarding.functions.around(*call.target);
    if (callee.start != call.target || callee.size() == 0 || callee.size() > kMaxForwarderBytes)
      return {};
    PathState start{.cpu = state.cpu, .escaped = state.escaped};
    Value &stackPointer = start.cpu.registers[convention.stackPointer];
    stackPointer =
        compute(Operation::Subtract, stackPointer, isJump ? 0 : convention.returnAddressBytes, 8);
    Walk inner(walker, callee, this);
    const int64_t allowed = inner.work = std::min(inner.work, std::max<int64_t>(innerWork, 0));
    std::vector<Request> requests;
    for (const SeenCall &each : inner.runFrom(start).value_or(std::vector<SeenCall>()))
      for (const Request &request : each.requests)
        if (request.kind != RuntimeCalls::Kind::Push)
          requests.emplace_back(request).isCertain &= each.isCertain;
    (outer ? work : innerWork) -= allowed - inner.work + static_cast<int64_t>(callee.size() / 8);
    return requests;
  }

  /// False if the callee does not return.
  bool call(const Step &step, PathState &state) {
    using Kind = RuntimeCalls::Kind;
    SeenCall seen{
        step.next,  {},         convention.argumentsIn(state.cpu, step.kind != Step::Call),
        Kind::None, state.push, state.followsPop};
    const Callee callee = step.target ? walker.calleeAt(*step.target) : Callee{};
    if (step.target) {
      seen.target = callee.address;
      seen.kind = walker.runtime.kindOf(callee.address, seen.arguments);
    }
    SeenCall noted = seen;
    if (seen.kind == Kind::Push || seen.kind == Kind::Launch)
      noted.arguments =
          convention.withShapesByValue(state.cpu, seen.arguments, seen.kind == Kind::Launch);
    // A stub's own launch repeats what was pushed.
    if (walker.forwarding && seen.kind != Kind::None && !seen.followsPop) {
      if (auto request = readRequest(seen.kind, state.cpu, convention, step.kind != Step::Call)) {
        request->callee = callee.address;
        request->site = seen.site;
        noted.requests.push_back(*request);
      }
    } else if (walker.forwarding && seen.target && seen.kind == Kind::None && !callee.isStraight) {
      noted.requests = forwardedBy(seen, state, step.kind != Step::Call);
    }
    note(noted, state);
    if (callee.isStraight && seen.kind == Kind::None)
      return walker.runStraight(state.cpu, callee.address);
    if (seen.kind == Kind::Push)
      state.push = seen.site;
    state.followsPop = seen.kind == Kind::Pop || (state.followsPop && seen.kind == Kind::GetKernel);
    forgetWhatIsWritten(seen, state);
    const bool succeeds = seen.kind == Kind::Push || seen.kind == Kind::Pop;
    convention.finishCall(state.cpu, succeeds ? Value(0) : std::nullopt);
    return callee.returns;
  }

  void forgetWhatIsWritten(const SeenCall &seen, PathState &state) {
    // The runtime keeps no pointer, and what it gives back are single values.
    for (const Value argument : seen.arguments) {
      if (Cpu::isOnStack(argument) && seen.kind != RuntimeCalls::Kind::None)
        state.cpu.store(argument, seen.kind == RuntimeCalls::Kind::Pop ? 12 : 8, std::nullopt);
      else if (Cpu::isOnStack(argument))
        state.escaped = std::min(state.escaped, *argument);
    }
    if (seen.kind != RuntimeCalls::Kind::None)
      return;
    work -= static_cast<int64_t>(state.cpu.stack.size() / 16);
    const uint64_t top = state.cpu.registers[convention.stackPointer].value_or(0);
    state.escaped = std::min(state.escaped, state.cpu.stack.lowestStackPointer(top));
    state.cpu.stack.forgetFrom(state.escaped);
  }

  Walker &walker;
  Walk *outer;
  const CallingConvention &convention;
  Functions::Range function;
  int64_t work;
  /// For the walks of callees, which are no reason to give up on this one.
  int64_t innerWork = work + kMaxStepsPerFunctionByte * kMaxForwarderBytes;
  ByteView code;

  std::map<Point, PathState> joins;
  std::set<Point> pending;
  llvm::BitVector covered;
  llvm::BitVector isJoin;
  std::optional<PathState> atSwitch;
  unsigned swept = 0;
  std::map<Point, std::pair<SeenCall, size_t>> calls; ///< With their numbers.
  std::optional<llvm::BitVector> alwaysPassed;
};

std::optional<std::vector<SeenCall>> Walker::callsOf(Functions::Range function,
                                                     const Arguments &arguments) {
  if (function.size() == 0)
    return std::nullopt;
  return Walk(*this, function).run(arguments);
}

Walker::Callee Walker::calleeAt(uint64_t target) {
  const auto [known, isNew] = callees.try_emplace(target);
  if (isNew) {
    const uint64_t address = throughLinkageTable(program, instructions, target);
    Cpu blank(program);
    known->second = {address, runStraight(blank, address),
                     !neverReturns(program.importAt(address).value_or(""))};
  }
  return known->second;
}

bool Walker::runStraight(Cpu &cpu, uint64_t address) const {
  const CallingConvention &convention = instructions.convention();
  const Value stackPointer = cpu.registers[convention.stackPointer];
  cpu.registers[convention.stackPointer] =
      compute(Operation::Subtract, stackPointer, convention.returnAddressBytes, 8);
  Step step{Step::Next, address};
  for (int count = 0; count < 32 && step.kind == Step::Next; ++count)
    step = instructions.execute(cpu, program.bytesAt(step.next), step.next);
  cpu.registers[convention.stackPointer] = stackPointer;
  return step.kind == Step::Return;
}

} // namespace kernlink::host
