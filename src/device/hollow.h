// What the classifiers of NVIDIA machine code and of PTX share.
#pragma once

#include "model/image.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::device {

/// Whether a variable is a string literal or the like, which no host code can name.
bool isCompilerMadeName(llvm::StringRef name);

/// Everything visible that a body does, once it is known to write no data.
struct Effects {
  bool traps = false;
  bool asserts = false;
  bool prints = false;
  std::string message = {};
  bool isPartial = false; ///< No data is written in what we could judge, but that was not all.
  bool returns = false;
  bool branches = false;
  bool loops = false;
  bool copiesInput = false; ///< It is not optimized, so a parameter that it reads may be unused.

  uint32_t usedBytes = 0;     ///< Of the parameters: what decides a branch, or is printed.
  bool dependsOnData = false; ///< A value from memory decides a branch.
  bool printsInput = false;   ///< A parameter or a value from memory is printed.
  bool hasDeadWork = false;   ///< Code that would write data follows a trap.

  /// Notes a call. False unless the callee only prints or asserts.
  bool call(llvm::StringRef callee);
  /// Notes a use of a variable whose first bytes are `text`. False unless it is a literal.
  bool use(llvm::StringRef variable, llvm::StringRef text);

  /// Sets the body. It is real if it is there to check or print what it is given.
  void applyTo(model::Kernel &kernel, model::NamePool &names) const;

private:
  model::Body bodyOf(const model::Kernel &kernel) const;
};

} // namespace kernlink::device
