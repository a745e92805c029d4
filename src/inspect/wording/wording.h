// Phrases that several findings use.
#pragma once

#include "inspect/link/linked_file.h"
#include "support/error.h"
#include "support/text.h"

#include <set>

namespace kernlink::rules {

/// How many kernels a finding names in its text. The JSON has all.
inline constexpr size_t kExamples = 2;

/// Demangled, and cut to fit a line.
std::string shortName(std::string_view mangled);

/// "kernel k(int*)" or "3 kernels".
std::string kernelsPhrase(llvm::ArrayRef<std::string> mangled);

/// "a.cu", or where the module is if nothing tells its source.
std::string sourcePhrase(const LinkedModule &linked);

/// "a.cu (images at .nv_fatbin+0x10)".
std::string modulePhrase(const LinkedModule &linked);

/// "sm_80, sm_90, compute_90".
std::string targetsPhrase(const std::set<model::Target> &targets);
std::set<model::Target> targetsOf(const model::Module &module);

/// The sizes of the parameters: "(8, 4)".
std::string layoutPhrase(const model::Kernel &kernel);

/// "driver 535", "a driver newer than 610" or "ROCm 6.2".
std::string driverPhrase(const gpus::Driver &driver);

/// Completes "it is…": "PTX 9.0", "compressed with zstd".
std::string needPhrase(gpus::DriverNeed::Reason reason, const model::Image &image);

/// ", which takes CUDA 12.8 or later", if a toolkit of that release or of any cannot build for the
/// GPU.
std::string toolkitPhrase(const model::Target &gpu, uint32_t release);

/// "env/lib/libz.so.1, of zlib 1.3, was found by the RPATH".
std::string foundPhrase(const model::FoundLibrary &found);

/// "0x1234, in main".
std::string placePhrase(const model::CodePlace &place);

/// Whether the name is that of something `static`, `const` or in an unnamed namespace.
bool hasInternalLinkage(model::Name name);

model::Vendor vendorOf(const model::Module &module);

/// Sorts, and drops repeats.
std::vector<std::string> sortedNames(std::vector<model::Name> names);

} // namespace kernlink::rules
