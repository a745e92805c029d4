// What the rules about kernels that do not load share.
#pragma once

#include "inspect/rules/each_rule.h"

namespace kernlink::rules {

enum NoImageVariant : uint8_t {
  kNoneFits,
  kNotInImage,
  kOnlyVariables,
  kOtherVendor,
  kNotInArchives
};

/// The launches that one finding is about.
using Failures = std::vector<const TriedLaunch *>;

model::Finding findingAbout(const Failures &failures, const Trial &trial, model::Severity severity);

/// "kernel k()", "any of its 3 kernels" or "2 of its 3 kernels".
std::string failuresPhrase(const Failures &failures, const Trial &trial);

std::string buildFlag(const model::Target &gpu);

/// Says which archive or entry the module lacks for an AMD `gpu`, and what likely brings it.
void blameArchive(const model::Module &module, const model::Target &gpu, model::Finding &finding);

} // namespace kernlink::rules
