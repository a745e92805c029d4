// All that we know of particular libraries.
#pragma once

#include "model/binary.h"
#include "model/gpu_files.h"

#include <llvm/ADT/StringRef.h>

namespace kernlink::rules {

/// Where a library keeps its files for single GPUs.
struct GpuFileHabit {
  llvm::StringLiteral stem;
  /// From the library's own folder, with spaces between them. The usual one is last.
  llvm::StringLiteral folders;
  llvm::StringLiteral variable; ///< Of the environment. It replaces them.
  /// Tensile's files hold the library's kernels. Without any others, it is only slower.
  bool isTensile = true;
  /// If it can be built with no such files: a string of every build. That one lacks `variable`.
  llvm::StringLiteral signOfAnyBuild = "";
};

/// By the file name of a shared library. Null if it keeps no such files.
const GpuFileHabit *gpuFileHabitOf(llvm::StringRef library);

/// What a file of that name is in such a folder, if it is one of the library's.
std::optional<model::GpuFile::Role> roleOfGpuFile(llvm::StringRef name, bool isTensile);

/// Whether only Tensile would give a file that name.
bool isTensileName(llvm::StringRef name);

/// Whether it is a library of NVIDIA's or AMD's that chooses its kernels by GPU without a sign.
bool choosesKernelsUnseen(const model::File &file);

/// Whether those that link it call it only on the GPUs that it supports.
bool isOptionalForUsers(const model::File &file);

/// Whose GPU library it is, by its name.
std::optional<model::Vendor> vendorOfLibrary(llvm::StringRef name);
/// The CUDA or HIP runtime that a library of that name is.
std::optional<model::Runtime> runtimeNamed(llvm::StringRef name);
/// Whether a library of that name compiles kernels while the program runs.
bool compilesKernels(llvm::StringRef name);
/// Whether the symbol is one of libcuda's or of NVIDIA's management library.
bool isDriverFunction(llvm::StringRef symbol);
/// Whether the mangled name is in one of PyTorch's namespaces.
bool isPyTorchSymbol(llvm::StringRef symbol);

/// Whether the module is a loose image that says nothing about where a program runs: one with no
/// kernel, which profilers patch into other code, PTX whose kernels are empty, or one that a
/// profiler or AMD's runtime keeps for itself.
bool isToolImage(const model::Binary &binary, const model::Module &module);

/// Whether it is an empty kernel that is there to ask which image the driver picked.
bool isProbe(model::Name kernel);

/// Whether its library compiles a launch for each kind of GPU, built for or not, and picks one at
/// run time.
bool isTunedByItsLibrary(model::Name kernel);

/// Whether it is a namespace that spells a library's version and targets, as CUB_200700_750_NS
/// does.
bool isVersionNamespace(llvm::StringRef identifier);

} // namespace kernlink::rules
