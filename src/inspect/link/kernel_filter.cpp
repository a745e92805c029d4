#include "inspect/link/kernel_filter.h"

#include "support/demangle.h"
#include "support/text.h"

namespace kernlink::rules {

bool KernelFilter::matches(model::Name name) const {
  if (!isNarrowing())
    return true;
  const auto fits = [&](llvm::StringRef text) {
    return llvm::any_of(patterns, [&](const std::string &pattern) {
      return matchesPattern("*" + pattern + "*", text);
    });
  };
  const auto [answer, isNew] = answers.try_emplace(name);
  if (isNew)
    answer->second = fits(name.view()) || fits(demangled(name.view()));
  return answer->second;
}

} // namespace kernlink::rules
