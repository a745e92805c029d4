// Programs that hold only the class at fault and a kernel that takes it. They are written from the
// layouts, so it makes no difference how deep in templates and captures the class lies.
#pragma once

#include "reduce/culprit.h"
#include "reduce/declared.h"

namespace kernlink::reduce {

/// The class as each side has it, with an #ifdef around what differs. Empty if it cannot be
/// written.
std::string aloneFromBothSides(Culprit culprit, const Observation &seen,
                               llvm::StringRef deviceMacro);

/// For a class that nvcc moves: one declaration for both sides, in each form that it may have had.
/// `text` is the host's preprocessed text.
std::vector<std::string> aloneAsDeclared(const DeclaredClass &declared, llvm::StringRef text);

} // namespace kernlink::reduce
