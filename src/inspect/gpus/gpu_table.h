// The GPUs that kernlink knows. Each row names its public source.
#pragma once

#include "model/target.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace kernlink::gpus {

/// One NVIDIA compute capability.
struct Architecture {
  enum Kind : uint8_t {
    Card,
    Grace, ///< It comes only on one chip with an Arm CPU.
    Tegra, ///< So does this. Before CUDA 13.2, it shares no cubins with other GPUs.
  };

  uint32_t sm;
  llvm::StringLiteral generation;
  llvm::StringLiteral examples; ///< Its best-known products.
  uint32_t firstCuda;  ///< Whose driver is the first to know it: 118 for 11.8, or 0 if all do.
  uint32_t lastBranch; ///< The last driver to know it; 0 if none has dropped it.
  Kind kind;
  bool isCommon; ///< It has a place in the table that `check` prints.
  const char *source;
};

/// In the place of a ROCm release, where none is known to do.
constexpr uint32_t kNoRocm = 9990;

struct AmdProcessor {
  llvm::StringLiteral name;
  llvm::StringLiteral generation;
  llvm::StringLiteral examples;
  uint32_t firstRocm;  ///< Those before lack it: 57 for 5.7, or 0 if 5.2 has it.
  uint32_t provenRocm; ///< The oldest that is known to have it.
  bool isCommon;
  const char *source;
};

llvm::ArrayRef<Architecture> architectures();
llvm::ArrayRef<AmdProcessor> amdProcessors();
const Architecture *findArchitecture(uint32_t sm);
const AmdProcessor *findProcessor(llvm::StringRef name);

/// CUDA 13 renamed it from sm_101 to sm_110.
inline bool isThor(uint32_t sm) { return sm == 101 || sm == 110; }

bool isTegra(uint32_t sm);

/// "Hopper" or "CDNA 3"; empty if unknown.
llvm::StringRef generationOf(const model::Target &gpu);

/// "H100, H200"; empty if unknown.
llvm::StringRef examplesOf(const model::Target &gpu);

/// The CPU that every machine with this GPU has, if that is so.
model::Cpu cpuOf(const model::Target &gpu);

/// The AMD processors that a generic target such as gfx11-generic runs on; empty for any other.
llvm::SmallVector<llvm::StringRef> genericMembers(llvm::StringRef processor);

/// What a user who names no GPU is told about.
std::vector<model::Target> commonGpus(model::Vendor vendor);

/// The GPU that `target` was built for first of all.
model::Target gpuOf(const model::Target &target);

} // namespace kernlink::gpus
