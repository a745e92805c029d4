// Holds a compiler's output to `kernlink check`, where the two sides could not be compared.
#pragma once

#include "model/report.h"
#include "process/supervisor.h"

namespace kernlink::launcher {

struct ObjectCheck {
  /// The errors that a compile is to blame for, with their rule, file, message and notes.
  std::vector<model::Finding> faults = {};
  /// The kernels on which the files of a link disagree, mangled.
  std::vector<std::string> disputedKernels = {};
  /// Empty if everything was read.
  std::string whyIncomplete = {};
  /// False only if the files are known to hold none.
  bool mayHaveGpuCode = true;
};

llvm::Expected<ObjectCheck> checkObjects(llvm::ArrayRef<std::string> paths,
                                         process::Supervisor &supervisor);

std::string renderFaults(llvm::ArrayRef<model::Finding> faults, llvm::StringRef severity);

} // namespace kernlink::launcher
