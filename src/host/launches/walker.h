#pragma once

#include "host/launches/request.h"

#include <unordered_set>

namespace kernlink::host {

/// What is true of one call on every path through its function. A call that ends several launches
/// is seen once for each.
struct SeenCall {
  uint64_t site = 0; ///< The address after it.
  Value target = {};
  Arguments arguments = {};
  RuntimeCalls::Kind kind = RuntimeCalls::Kind::None;
  /// The site of the last `Push` before it; 0 if the function has made none.
  Value push = {};
  bool followsPop = false;
  bool isCertain = false; ///< The function cannot return without making it.
  /// Its own, or those that its callee forwards.
  std::vector<Request> requests = {};
};

/// Unoptimized, the templates of CUDA's headers stand between a call and the runtime. A walk looks
/// into the small functions that are given a handle, and into those that are known to be such.
struct Forwarding {
  const Functions &functions;
  std::unordered_set<uint64_t> handles = {};
  std::unordered_set<uint64_t> forwarders = {};
};

/// Interprets whole functions, at any time after start-up. Where paths join, it keeps what they
/// agree on, so its work grows with the size of a function and not with the number of its paths.
class Walker {
public:
  Walker(const Program &program, InstructionSet &instructions, RuntimeCalls &runtime,
         const Forwarding *forwarding = nullptr)
      : program(program), instructions(instructions), runtime(runtime), forwarding(forwarding) {}

  /// In the order of their sites. Nothing if the function is too intricate.
  std::optional<std::vector<SeenCall>> callsOf(Functions::Range function,
                                               const Arguments &arguments = {});

private:
  class Walk;

  struct Callee {
    uint64_t address = 0;
    bool isStraight = false; ///< It is short, and has no branch or call, like dim3's constructor.
    bool returns = true;
  };
  Callee calleeAt(uint64_t target);
  /// False unless it soon returns, with no branch or call on the way.
  bool runStraight(Cpu &cpu, uint64_t address) const;

  const Program &program;
  InstructionSet &instructions;
  RuntimeCalls &runtime;
  const Forwarding *forwarding;
  std::unordered_map<uint64_t, Callee> callees;
};

} // namespace kernlink::host
