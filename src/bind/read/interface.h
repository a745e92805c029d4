// The table that both generated files are written from: one row for each kernel and variable,
// however many images hold it.
#pragma once

#include "bind/options.h"
#include "bind/read/c_types.h"
#include "bind/read/declarations.h"
#include "bind/read/module.h"
#include "bind/read/symbol.h"

#include <set>

namespace kernlink::bind {

struct BoundParameter {
  uint32_t size = 0;
  std::string type = {};     ///< What the launch function takes.
  std::string stubType = {}; ///< Passed as the caller's declaration passes it; empty if unknown.
  bool isClass = false;      ///< Or may be one, so the launch function does not copy it.
  std::string heldType = {}; ///< The type to hold against `size`, if any.
  std::string text = {};     ///< For messages: "long count".
  CType cType = {};
  bool isHeldByKind = false; ///< `heldType` does not come from the image, so its kind may differ.
  model::ParameterKind kind = model::ParameterKind::Unknown; ///< In the image.

  // What only Triton's folders tell.
  std::string name = {};
  uint32_t divisor = 1;        ///< The kernel was compiled for multiples of this.
  bool isRequired = false;     ///< It may not be null.
  bool isSuppliedNull = false; ///< The caller does not give it.
};

/// What a Triton kernel is launched with, beside its bounds. Its grid counts clusters.
struct Preset {
  uint32_t sharedBytes = 0;
  bool isCooperative = false;
  bool isDependent = false;
  std::vector<std::string> origins = {}; ///< For the reader of the header.
};

/// Where a kernel or variable stands in the generated namespace.
struct PublicName {
  std::vector<std::string> scopes = {};
  std::string name = {};
};

/// What a kernel has beside the function of its own name. A variable has the last three, in C.
enum class Helper : uint8_t { Handle, Needs, Launch, AddNode, UpdateNode, Address, Read, Write };

struct BoundKernel {
  std::string deviceName;
  Symbol symbol;
  std::vector<BoundParameter> parameters = {};
  std::string declaration = {}; ///< How to name the header's declaration, if it is used: "::k".

  model::LaunchBounds bounds = {};
  std::optional<Preset> preset = {};
  /// The image set that holds it. Kernels are in the order of these, and variables in the first.
  size_t module = 0;

  PublicName launch = {};
  std::map<Helper, std::string> helperNames = {};
  bool isTemplate = false;       ///< Called as `name<arguments>`.
  bool deducesArguments = false; ///< Its parameters alone tell it from the other instances.
  bool isOverloaded = false;     ///< Its handle is chosen by parameter types.

  // What `<<<>>>` callers link to. Both are empty if the kernel has no stub.
  std::string stubSymbol = {};
  std::string ownSymbol = {};

  /// "float *, int".
  std::string parameterTypes() const;
  /// The parameter that picks this overload, where no arguments do. Empty if it has no rival.
  std::string overloadChoice() const;
  /// The indices of its OpenCL `local` pointers.
  std::vector<size_t> localPointers() const;
};

struct BoundVariable {
  std::string deviceName;
  Symbol symbol;
  DeviceVariable device;
  PublicName access = {};
  std::map<Helper, std::string> helperNames = {};
  std::string declaration = {}; ///< "::table", if a header declares it.
  bool isDefinedByHeader = false;

  bool isManaged() const { return device.memory == model::Memory::Managed; }
};

struct Interface {
  model::Vendor vendor = model::Vendor::Nvidia;
  Api api = Api::Runtime;
  Language language = Language::Cpp;
  std::set<std::string> libraryHeaders = {};
  std::vector<BoundKernel> kernels = {};
  std::vector<BoundVariable> variables = {};
  std::vector<std::string> notes = {};

  bool isHip() const { return vendor == model::Vendor::Amd; }
  bool isDriver() const { return api == Api::Driver; }
  bool isC() const { return language == Language::C; }
};

/// C++ for the list of parameter types that the header declares for `kernel`.
std::string declaredParameters(const BoundKernel &kernel);

llvm::Expected<Interface> describeInterface(const Module &module, const Declarations &declared,
                                            const Options &options);

} // namespace kernlink::bind
