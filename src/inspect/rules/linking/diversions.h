// Each file has a handle of its own for a template kernel, but the inline or template host function
// that launches it is kept once. So all callers launch the copy of the file that won.
#pragma once

#include "inspect/link/meetings.h"

namespace kernlink::rules {

/// A kernel whose launches go to another module's copy of it.
struct Diversion {
  model::Name kernel;
  const LinkedModule *own;
  const LinkedModule *launched;
  const Meeting *meeting = nullptr; ///< Set if the loader does it, and not the linker.

  bool isCertain() const;
};

std::vector<Diversion> diversionsOf(const LinkedFile &file, const ReplacedFunctions &replaced);

} // namespace kernlink::rules
