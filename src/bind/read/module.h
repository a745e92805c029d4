// Several images of the same code, seen as one module.
#pragma once

#include "model/image.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

namespace kernlink::bind {

/// A file given to `bind`: a bare image, a fat binary or a bundle.
struct Input {
  std::string path;
  llvm::StringRef bytes;
};

struct DeviceKernel {
  std::vector<model::Parameter> parameters = {};
  bool isLocal = false; ///< nvcc's names do not show `static`; only the symbol's binding does.
  /// What holds in every image. A shape on which they differ is left out.
  model::LaunchBounds bounds = {};
  bool bringsOwnShape = false;
  bool hasSeveralShapes = false;
  uint32_t staticSharedBytes = 0; ///< The most in any image.
};

/// What HIP's runtime copies into a managed variable. CUDA's driver takes it from the image.
struct InitialValue {
  std::string bytes = {}; ///< Without the zeros at the end.
  uint64_t alignment = 1;
};

struct DeviceVariable {
  uint64_t size = 0;
  model::Memory memory = model::Memory::Global;
  InitialValue initial = {};
};

struct Module {
  model::Vendor vendor = model::Vendor::Nvidia;
  std::vector<model::Target> targets = {};
  std::map<std::string, DeviceKernel> kernels = {};
  std::map<std::string, DeviceVariable> variables = {};
  std::string packedImages = {}; ///< One fat binary or bundle with every image.
};

/// One error for each input that cannot be bound, whatever the others hold.
llvm::Error checkInputs(llvm::ArrayRef<Input> inputs);

/// Refuses images that cannot be loaded as they are, or that disagree with each other.
llvm::Expected<Module> readModule(llvm::ArrayRef<Input> inputs);

} // namespace kernlink::bind
