#pragma once

#include "host/launches/walker.h"

namespace kernlink::host {

/// One file's code, with the means to read any function of it.
struct HostCode {
  HostCode(const Program &program, InstructionSet &instructions,
           const std::set<uint64_t> &registrars)
      : program(program), instructions(instructions), functions(program),
        runtime(program, instructions, functions, registrars),
        walker(program, instructions, runtime) {}

  /// Visits each place in the file's code that seems to call or name one of `targets`.
  void findReferences(const std::set<uint64_t> &targets,
                      InstructionSet::ReferenceVisitor visit) const;

  const Program &program;
  InstructionSet &instructions;
  Functions functions;
  RuntimeCalls runtime;
  Walker walker;
};

} // namespace kernlink::host
