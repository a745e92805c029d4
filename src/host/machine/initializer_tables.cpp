// No header of a Windows file says where its constructors are. The linker merges their sections
// into .rdata, between two null pointers that the C runtime brings. Its start-up code gives the
// addresses of those to `_initterm`, which has no name if it is linked in, or runs that loop
// itself. Either way, two registers then hold the ends of the table.
#include "host/machine/initializer_tables.h"
#include "support/limits.h"

#include <set>

namespace kernlink::host {
namespace {

class TableFinder {
public:
  TableFinder(const Program &program, InstructionSet &instructions)
      : program(program), instructions(instructions), wordsLeft(program.bytes().size()) {}

  std::vector<Program::Table> run(uint64_t entryPoint) {
    constexpr unsigned kMaxDepth = 5;
    callees = {entryPoint};
    for (unsigned depth = 0; depth < kMaxDepth && tables.empty(); ++depth)
      for (const uint64_t function : std::exchange(callees, {}))
        searchFunction(function);
    // The table for C lies after the one for C++, and runs before it.
    std::ranges::sort(tables, std::greater(), &Program::Table::start);
    return std::move(tables);
  }

private:
  /// Every branch is taken both ways, and every instruction is seen once.
  void searchFunction(uint64_t start) {

    std::vector<std::pair<uint64_t, Cpu>> pending{{start, Cpu(program)}};
    while (!pending.empty()) {
      auto [address, cpu] = std::move(pending.back());
      pending.pop_back();
      while (seen.size() < kMaxSearchedInstructions && seen.insert(address).second) {
        const Step step = instructions.execute(cpu, program.bytesAt(address), address);
        if (step.kind != Step::Next)
          examine(cpu);
        if (step.target && step.kind == Step::Call)
          callees.push_back(*step.target);
        else if (step.target)
          pending.emplace_back(*step.target, cpu);
        if (step.kind == Step::Call)
          instructions.convention().finishCall(cpu, std::nullopt);
        else if (step.kind != Step::Next && step.kind != Step::Branch)
          break;
        address = step.next;
      }
    }
  }

  void examine(const Cpu &cpu) {
    std::set<uint64_t> nulls;
    for (const Value value : cpu.registers)
      if (value && *value % 8 == 0 && program.bytesAt(*value).readOr<uint64_t>(0, 1) == 0)
        nulls.insert(*value);
    for (const auto [start, end] :
         llvm::zip(nulls, llvm::drop_begin(nulls, nulls.empty() ? 0 : 1))) {
      const auto overlaps = [&](const Program::Table &known) {
        return start < known.end && known.start < end;
      };
      if (llvm::none_of(tables, overlaps) && isTable({start, end}))
        tables.push_back({start, end});
    }
  }

  /// An incremental link pads a table with more nulls.
  bool isTable(Program::Table table) {
    const ByteView words = program.bytesAt(table.start);
    bool hasFunction = false;
    for (uint64_t at = 0; at < table.end - table.start; at += 8) {
      const auto word = words.readOr<uint64_t>(at, 1);
      const Program::Region *home = program.regionAt(word);
      if (wordsLeft == 0 || (word != 0 && !(home && home->isCode())))
        return false;
      --wordsLeft;
      hasFunction |= word != 0;
    }
    return hasFunction;
  }

  const Program &program;
  InstructionSet &instructions;
  uint64_t wordsLeft;
  std::set<uint64_t> seen;
  std::vector<uint64_t> callees;
  std::vector<Program::Table> tables;
};

} // namespace

std::vector<Program::Table>
findInitializerTables(const Program &program, InstructionSet &instructions, uint64_t entryPoint) {
  return TableFinder(program, instructions).run(entryPoint);
}

} // namespace kernlink::host
