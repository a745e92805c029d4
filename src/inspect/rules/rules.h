// Model -> findings. docs/findings.md describes each for users.
#pragma once

#include "inspect/gpus/compatibility.h"
#include "inspect/link/kernel_filter.h"
#include "model/binary.h"
#include "model/report.h"

#include <set>

namespace kernlink::rules {

struct Question {
  std::vector<gpus::Machine> machines = {}; ///< From --gpu.
  std::vector<gpus::Driver> drivers = {};   ///< From --driver, for the GPUs that we choose.
  KernelFilter filter{};

  /// With the oldest of `drivers`.
  gpus::Machine machineFor(const model::Target &gpu) const;
  /// With each of them, or as it is if there is none.
  std::vector<gpus::Machine> machinesFor(gpus::Machine machine) const;
  /// Whether one of `machines` picks that image of a module.
  bool picks(llvm::ArrayRef<model::Image> images, size_t index) const {
    return llvm::any_of(machines, [&](const gpus::Machine &machine) {
      return llvm::is_contained(gpus::picks(images, machine), index);
    });
  }
};

model::Report check(llvm::ArrayRef<model::File> files, const Question &question);

/// The GPUs that a user who names none is told about.
std::set<model::Target> gpusToShow(llvm::ArrayRef<model::File> files);

/// Only the findings that say what could not be read.
std::vector<model::Finding> unreadParts(llvm::ArrayRef<model::File> files);

std::vector<model::Explanation> explain(llvm::ArrayRef<model::File> files,
                                        const Question &question);

} // namespace kernlink::rules
