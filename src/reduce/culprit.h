// The classes in which a layout goes wrong.
#pragma once

#include "reduce/probe.h"

namespace kernlink::reduce {

/// One class, as an index into each side's layouts.
struct Culprit {
  uint64_t onHost = 0;
  uint64_t onDevice = 0;
};

/// The classes in the mismatch's value that show its cause by themselves, the innermost first.
std::vector<Culprit> culpritsOf(const compare::Mismatch &mismatch, const Observation &seen);

/// Whether the launcher found that nvcc's code generator lays out this class or a part of it in a
/// way of its own, although both sides declare it alike.
bool isMovedByNvcc(uint64_t onDevice, const std::vector<manifest::Layout> &layouts);

} // namespace kernlink::reduce
