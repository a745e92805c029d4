// What one call asks of the runtime, read from its arguments.
#pragma once

#include "host/launches/runtime_calls.h"
#include "model/binary.h"

namespace kernlink::host {

struct Request {
  RuntimeCalls::Kind kind = RuntimeCalls::Kind::None;
  uint64_t callee = 0;
  /// The address after the call, which may lie in a function that forwards it.
  uint64_t site = 0;
  /// Each function that forwards it does so on every path.
  bool isCertain = true;
  /// The handle, or the symbol.
  Value subject = {};
  model::LaunchConfiguration configuration = {};
  Value attribute = {};
  Value amount = {};

  bool launches() const {
    return kind == RuntimeCalls::Kind::Launch || kind == RuntimeCalls::Kind::LaunchEx;
  }
  /// Keeps what both agree on.
  void meet(const Request &other);
};

/// For the machine's state at a call, or at a jump that stands for one. Nothing if a call of that
/// kind asks for nothing that we judge.
std::optional<Request> readRequest(RuntimeCalls::Kind kind, const Cpu &cpu,
                                   const CallingConvention &convention, bool isJump);

} // namespace kernlink::host
