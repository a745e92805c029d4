#include "host/machine/callees.h"

#include "support/byte_search.h"

namespace kernlink::host {

namespace {

/// Windows has no PLT. Among the other code, a lone `jmp *slot(%rip)` stands for each import.
bool isImportThunk(const Program &program, uint64_t address) {
  return program.isForWindows() && program.bytesAt(address).startsWith("\xff\x25");
}

} // namespace

bool neverReturns(llvm::StringRef name) {
  return llvm::is_contained({"abort", "exit", "_exit", "__assert_fail", "__stack_chk_fail",
                             "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow", "_ZSt9terminatev",
                             "_CxxThrowException"},
                            name) ||
         name.contains("__throw_") || name.starts_with("__asan_report_") ||
         (name.starts_with("__ubsan_") && name.ends_with("_abort"));
}

uint64_t throughLinkageTable(const Program &program, InstructionSet &instructions,
                             uint64_t target) {
  const Program::Region *region = program.regionAt(target);
  if (!region || !(region->section->name.contains("plt") || isImportThunk(program, target)))
    return target;
  Stores none;
  Cpu cpu(program, none);
  Step step{Step::Next, target};
  for (int count = 0; count < 8 && step.kind == Step::Next; ++count)
    step = instructions.execute(cpu, program.bytesAt(step.next), step.next);
  return step.kind == Step::Jump ? step.target.value_or(target) : target;
}

std::map<uint64_t, uint64_t> waysTo(const Program &program, InstructionSet &instructions,
                                    const std::set<uint64_t> &targets) {
  std::map<uint64_t, uint64_t> ways;
  if (targets.empty())
    return ways;
  for (const uint64_t target : targets)
    ways[target] = target;
  for (const auto &[slot, pointer] : program.pointers())
    if (pointer >= *targets.begin() && targets.contains(pointer))
      ways[slot] = pointer;
  if (ways.size() == targets.size())
    return ways;
  for (const Program::Region &region : program.regions()) {
    const auto addWay = [&](uint64_t at) {
      if (const uint64_t target = throughLinkageTable(program, instructions, at);
          targets.contains(target))
        ways[at] = target;
    };
    if (region.isCode() && program.isForWindows())
      forEachBytePair(region.bytes, 0xff, 0x25, [&](uint64_t at) { addWay(region.address + at); });
    else if (region.isCode() && region.section->name.contains("plt"))
      for (uint64_t at = 0; at < region.bytes.size(); at += 8)
        addWay(region.address + at);
  }
  return ways;
}

} // namespace kernlink::host
