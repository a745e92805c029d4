#pragma once

#include "host/machine/program.h"
#include "model/binary.h"

#include <llvm/ADT/DenseSet.h>

#include <array>
#include <map>
#include <set>

namespace kernlink::host {

/// The 24 bytes through which host code gives the runtime a set of images.
struct Wrapper {
  enum Kind : uint8_t { Cuda, Hip, HipExternal };

  Kind kind;
  uint64_t images;  ///< Modules whose images are in kpack archives go by their wrapper's address.
  bool isLinkInput; ///< Of nvcc's -rdc: the device link registers another in its place.
  bool isLinkOutput = false;
};

std::optional<Wrapper> wrapperAt(const Program &program, Value address);

/// Stands in for the CUDA and HIP runtimes, and writes down what is registered. A runtime that is
/// linked in statically has no names, so its functions are known by their arguments.
class Runtime {
public:
  struct Call {
    uint64_t target;
    uint64_t returnAddress;
    std::array<Value, 6> arguments;
    bool isJump; ///< Perhaps no call at all, so its arguments prove nothing.
  };

  struct Reply {
    Value result = {};
    Value callback = {}; ///< To be called with `result`.
  };

  struct Recorded {
    model::Module module;
    uint64_t constructor = 0;
    uint64_t handle = 0;
    bool isNamed = false; ///< Its runtime is imported, so we need not go by arguments.
    bool isHandleUsed = false;
    bool isExternal = false;
  };

  Runtime(const Program &program, model::NamePool &names);

  /// Nothing if the call is not to the runtime.
  std::optional<Reply> answer(const Call &call);

  /// Whether the arguments include a handle or a wrapper.
  bool concerns(const std::array<Value, 6> &arguments) const;

  void beginConstructor(uint64_t address);
  /// From here on the constructor may repeat calls, on other paths, that happen only once.
  void notePathsSplit() { pathsSplit = true; }
  /// Grows with each new registration.
  uint64_t progress() const { return progressCount; }

  std::map<uint64_t, Recorded> modules; ///< By the address of their images.
  std::set<uint64_t> entryPoints;       ///< Of the functions that register kernels.
  llvm::DenseSet<uint64_t> callSites;   ///< The return addresses of the calls to those.
  std::set<uint64_t> unresolvedSites;
  /// The functions of a linked-in runtime that were seen to register anything.
  std::set<uint64_t> registrars() const;

private:
  enum class Function : uint8_t {
    None,
    Module,
    LinkedModule,
    Kernel,
    Variable,
    ManagedHipVariable,
    Other
  };

  Function identify(const Call &call);
  Function identifyByArguments(const Call &call) const;
  Recorded *moduleOf(Value handle);
  Value registerModule(Value wrapperAddress, const Call &call, model::Loading loading);
  void registerName(const Call &call, bool isKernel, Value size);

  const Program &program;
  model::NamePool &names;
  std::array<bool, 2> isImported{}; ///< CUDA's runtime, and HIP's.
  std::map<uint64_t, Function> learned;
  std::vector<uint64_t> handleImages;
  std::set<std::tuple<uint64_t, const Recorded *, const void *>> repeatable;
  uint64_t constructor = 0;
  uint64_t progressCount = 0;
  bool pathsSplit = false;
};

} // namespace kernlink::host
