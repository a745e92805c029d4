#include "host/registration/explorer.h"
#include "host/machine/callees.h"
#include "support/limits.h"

namespace kernlink::host {
/// One call of one function, on all its paths.
struct Explorer::Activation {
  unsigned depth;
  uint64_t returnAddress;
  uint64_t start;
  std::vector<Path> pending = {};
  std::map<uint64_t, uint64_t> splitAt = {}; ///< The step at which each unknown branch split.
  std::set<uint64_t> notTaken = {};
  std::optional<Cpu> returned = {};
  bool isComplete = true;
};

Explorer::Explorer(const Program &program, InstructionSet &instructions, Runtime &runtime)
    : program(program), instructions(instructions), convention(instructions.convention()),
      runtime(runtime) {
  // Registering takes about one instruction for each byte that it adds to the file.
  for (const Program::Region &region : program.regions())
    maxSteps += 8 * region.bytes.size();
  maxSteps = std::clamp<uint64_t>(maxSteps, 200'000, kMaxConstructorSteps);
}

void Explorer::runConstructor(uint64_t address, Patience itsPatience) {
  patience = itsPatience;
  runtime.beginConstructor(address);
  Cpu cpu(program, globals);
  cpu.registers[convention.stackPointer] = Cpu::kStackTop;
  run(address, std::move(cpu), 0, address);
}

std::optional<Cpu> Explorer::run(uint64_t address, Cpu cpu, unsigned depth,
                                 uint64_t returnAddress) {
  Activation activation{depth, returnAddress, steps};
  Value &stackPointer = cpu.registers[convention.stackPointer];
  stackPointer = compute(Operation::Subtract, stackPointer, convention.returnAddressBytes, 8);
  follow({address, std::move(cpu)}, activation);
  while (!activation.pending.empty()) {
    Path path = std::move(activation.pending.back());
    activation.pending.pop_back();
    follow(std::move(path), activation);
  }
  if (lastProgress > activation.start) {
    notTaken.merge(activation.notTaken);
    if (!activation.isComplete)
      abandoned.insert(address);
  }
  if (!activation.isComplete) {
    if (!activation.returned)
      activation.returned.emplace(program, globals);
    activation.returned->registers[convention.result].reset();
  }
  return std::move(activation.returned);
}

void Explorer::follow(Path path, Activation &activation) {
  Cpu &cpu = path.cpu;
  for (;;) {
    ++steps;
    if (steps > maxSteps ||
        steps - std::max(activation.start, lastProgress) > patience[activation.depth]) {
      activation.isComplete = false;
      activation.pending.clear();
      return;
    }
    const uint64_t before = steps;
    const Step step = instructions.execute(cpu, program.bytesAt(path.address), path.address);
    path.address = step.next;
    bool returns = step.kind == Step::Return;
    if (step.kind == Step::Stop || (step.kind == Step::Branch && !branch(step, path, activation)) ||
        (step.kind == Step::Call && !call(cpu, step.target, step.next, activation.depth)))
      return;
    if (step.kind == Step::Jump && !step.target) {
      activation.isComplete = false;
      return;
    }
    if (step.kind == Step::Jump) { // It may be a tail call.
      path.address = *step.target;
      returns = askRuntime(cpu, path.address, activation.returnAddress, activation.depth, true);
      if (const std::optional<llvm::StringRef> name = program.importAt(path.address);
          name && !returns) {
        if (!callImport(cpu, *name, activation.returnAddress, activation.depth))
          return;
        returns = true;
      }
    }
    if (lastProgress >= before)
      path.lastProgress = lastProgress;
    if (!returns)
      continue;
    if (!activation.returned)
      activation.returned = std::move(cpu);
    else if (activation.returned->registers[convention.result] != cpu.registers[convention.result])
      activation.returned->registers[convention.result].reset();
    return;
  }
}

bool Explorer::branch(const Step &step, Path &path, Activation &activation) {
  const uint64_t target = step.target.value_or(step.next);
  if (step.taken) {
    path.address = *step.taken ? target : step.next;
    activation.notTaken.insert(*step.taken ? step.next : target);
    return true;
  }
  const auto [split, isFirst] = activation.splitAt.try_emplace(step.next, steps);
  if (!isFirst) {
    // Back here after registering: a loop that runs we do not know how often.
    if (path.lastProgress > split->second)
      activation.isComplete = false;
    return false;
  }
  ++splits;
  runtime.notePathsSplit();
  steps += path.cpu.stack.size() / 8; // Copying is work too.
  activation.pending.push_back({target, path.cpu, path.lastProgress});
  return true;
}

bool Explorer::askRuntime(Cpu &cpu, uint64_t target, uint64_t returnAddress, unsigned depth,
                          bool isJump) {
  const uint64_t progress = runtime.progress();
  const std::optional<Runtime::Reply> reply =
      runtime.answer({target, returnAddress, convention.argumentsIn(cpu, isJump), isJump});
  if (!reply)
    return false;
  if (runtime.progress() != progress)
    lastProgress = steps;
  if (reply->callback) {
    convention.finishCall(cpu, std::nullopt);
    cpu.registers[convention.arguments[0]] = reply->result;
    callInternal(cpu, *reply->callback, returnAddress, depth);
  }
  convention.finishCall(cpu, reply->result);
  return true;
}

bool Explorer::call(Cpu &cpu, Value target, uint64_t returnAddress, unsigned depth) {
  if (!target) {
    if (runtime.concerns(convention.argumentsIn(cpu)))
      runtime.unresolvedSites.insert(returnAddress);
    convention.finishCall(cpu, std::nullopt);
    return true;
  }
  const auto [resolved, isNew] = resolvedTargets.try_emplace(*target);
  if (isNew)
    resolved->second = throughLinkageTable(program, instructions, *target);
  const uint64_t callee = resolved->second;
  if (askRuntime(cpu, callee, returnAddress, depth, false))
    return true;
  if (const std::optional<llvm::StringRef> name = program.importAt(callee))
    return callImport(cpu, *name, returnAddress, depth);
  return callInternal(cpu, callee, returnAddress, depth);
}

bool Explorer::callImport(Cpu &cpu, llvm::StringRef name, uint64_t returnAddress, unsigned depth) {
  // Profiling hooks and stack probes keep every register.
  if (name == "mcount" || name == "__fentry__" || name == "__chkstk")
    return true;
  const Arguments values = convention.argumentsIn(cpu);
  if (name == "pthread_once" && values[1] && cpu.load(values[0], 4) == 0) {
    cpu.store(values[0], 4, 2);
    callInternal(cpu, *values[1], returnAddress, depth);
  } else if (name == "__cxa_guard_acquire") {
    const Value done = cpu.load(values[0], 1);
    cpu.store(values[0], 1, 1);
    convention.finishCall(cpu, done ? Value(*done == 0) : std::nullopt);
    return true;
  }
  for (const Value argument : llvm::ArrayRef(values).take_front(convention.arguments.size()))
    if (Cpu::isOnStack(argument))
      cpu.store(argument, 8, std::nullopt);
  convention.finishCall(cpu, std::nullopt);
  return !neverReturns(name);
}

bool Explorer::callInternal(Cpu &cpu, uint64_t target, uint64_t returnAddress, unsigned depth) {
  if (depth + 1 >= patience.size() || barrenFunctions.contains(target)) {
    convention.finishCall(cpu, std::nullopt);
    return true;
  }
  steps += cpu.stack.size() / 8;
  const uint64_t start = steps;
  const uint64_t splitsBefore = splits;
  std::optional<Cpu> returned = run(target, cpu, depth + 1, returnAddress);
  // A function that only wanders, such as the inside of a static runtime, is followed once.
  if (lastProgress <= start && splits != splitsBefore)
    barrenFunctions.insert(target);
  if (!returned)
    return false;
  if (returned->stack.size() >= cpu.stack.size())
    cpu.stack = std::move(returned->stack);
  // Compilers keep values in scratch registers that they know a local callee leaves alone.
  for (unsigned reg = 0; reg < cpu.registers.size(); ++reg)
    if (!(convention.preserved >> reg & 1))
      cpu.registers[reg] = reg == convention.result || splits == splitsBefore
                               ? returned->registers[reg]
                               : std::nullopt;
  cpu.flags.reset();
  return true;
}

} // namespace kernlink::host
