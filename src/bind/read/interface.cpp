#include "bind/read/interface.h"

#include "bind/cpp_text.h"
#include "bind/read/library_types.h"
#include "bind/read/public_names.h"
#include "bind/read/system_symbols.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

using model::ParameterKind;

constexpr size_t kMaxRefusals = 10;
constexpr uint32_t kPointerBytes = 8;

BoundParameter rawParameter(uint32_t size) {
  return {.size = size, .type = format("kernlink_support::Bytes<{0}>", size), .isClass = true};
}

BoundParameter plainParameter(uint32_t size, const std::string &type) {
  llvm::StringRef inC = type;
  inC.consume_front("std::");
  return {.size = size, .type = type, .stubType = type, .cType = {inC.str()}};
}

BoundParameter pointerOrInteger(const std::string &stubType, const std::string &cType) {
  return {.size = kPointerBytes,
          .type = "kernlink_support::PointerOrInteger",
          .stubType = stubType,
          .cType = {cType}};
}

/// What PTX or an AMD code object says is enough to pass a pointer or a number.
std::optional<BoundParameter> parameterFromImage(const model::Parameter &parameter) {
  using enum ParameterKind;
  const uint32_t size = parameter.size;
  const bool isIntegerSize = llvm::is_contained({1U, 2U, 4U, 8U}, size);
  if (parameter.kind == Pointer && size == kPointerBytes)
    return plainParameter(size, "const void *");
  if (parameter.kind == Integer && size == kPointerBytes)
    return pointerOrInteger("std::uint64_t", "uint64_t");
  if (llvm::is_contained({Integer, Signed}, parameter.kind) && isIntegerSize)
    return plainParameter(size, format("std::int{0}_t", 8 * size));
  if (parameter.kind == Unsigned && isIntegerSize)
    return plainParameter(size, format("std::uint{0}_t", 8 * size));
  if (parameter.kind == Float && llvm::is_contained({4U, 8U}, size))
    return plainParameter(size, size == 4 ? "float" : "double");
  // It has no stub, because <<<>>> has a place of its own for that size.
  if (parameter.kind == LocalPointer && size == sizeof(uint32_t))
    return BoundParameter{.size = size,
                          .type = "std::uint32_t",
                          .text = "bytes of local memory",
                          .cType = {"uint32_t"}};
  return std::nullopt;
}

class InterfaceBuilder {
public:
  InterfaceBuilder(const Module &module, const Declarations &declared, const Options &options)
      : module(module), declared(declared), options(options) {}

  llvm::Expected<Interface> build() {
    result = {.vendor = module.vendor, .api = options.api, .language = options.language};
    for (const auto &[name, device] : module.kernels) {
      result.kernels.push_back({name, parseSymbol(name)});
      ++kernelsNamed[result.kernels.back().symbol.qualifiedName()];
    }
    for (const auto &[kernel, device] :
         llvm::zip(result.kernels, llvm::make_second_range(module.kernels))) {
      kernel.isTemplate = canNameTemplateArguments(kernel.symbol);
      chooseParameters(kernel, device);
      for (const auto &[bound, inImage] : llvm::zip(kernel.parameters, device.parameters)) {
        bound.kind = inImage.kind;
        if (const auto known = parameterFromImage(inImage); known && bound.cType.code.empty())
          bound.cType = known->cType;
      }
      chooseSymbols(kernel, device);
      takeBounds(kernel, device);
    }
    KL_CHECK(reportRefusals());
    for (const auto &[name, device] : module.variables)
      addVariable(name, device);
    choosePublicNames(result);
    return std::move(result);
  }

private:
  /// Whether the generated header can write this type. If so, its library header is included.
  bool canName(const Spelling &spelling, bool trustUnseenHeaders) {
    const auto isMentioned = [&](const std::string &n) { return declared.mentioned.contains(n); };
    const bool isTrusted = trustUnseenHeaders && declared.isIncomplete;
    if (!spelling.isSpellable || !(isTrusted || llvm::all_of(spelling.userNames, isMentioned)))
      return false;
    for (const std::string &type : spelling.libraryTypes)
      if (const llvm::StringRef header = headerOfLibraryType(type, module.vendor); !header.empty())
        result.libraryHeaders.insert(header.str());
    return true;
  }

  bool canNameTemplateArguments(const Symbol &symbol) {
    // A template that is itself an argument is mangled like a class.
    const auto isBareTemplate = [&](const Spelling &argument) {
      return !argument.userNames.empty() && argument.code.ends_with(argument.userNames.back()) &&
             declared.typeTemplates.contains(argument.userNames.back());
    };
    return symbol.templateArguments &&
           llvm::all_of(*symbol.templateArguments, [&](const Spelling &argument) {
             return !isBareTemplate(argument) && canName(argument, /*trustUnseenHeaders=*/false);
           });
  }

  /// How C++ names a declared kernel or variable: "::ns::fill<float, 4>".
  static std::string reference(const std::string &qualifiedName, const Symbol &symbol) {
    if (!symbol.templateArguments)
      return "::" + qualifiedName;
    const auto codes = llvm::map_range(*symbol.templateArguments, std::mem_fn(&Spelling::code));
    return format("::{0}<{1}>", qualifiedName, llvm::join(codes, ", "));
  }

  static bool isNameable(llvm::StringRef qualifiedName) {
    return llvm::all_of(llvm::split(qualifiedName, "::"), [](llvm::StringRef part) {
      return isIdentifier(part) && !isReservedWord(part);
    });
  }

  void chooseParameters(BoundKernel &kernel, const DeviceKernel &device) {
    if (kernel.symbol.parameters && kernel.symbol.parameters->size() == device.parameters.size())
      return takeParametersFromName(kernel, device);
    if (const auto *function = findCFunction(kernel.symbol.identifier)) {
      declare(kernel, device, "::" + function->first, function->second);
      return takeParametersFromHeader(kernel);
    }
    const auto isKnown = [](const model::Parameter &p) {
      return parameterFromImage(p).has_value();
    };
    // The header may declare it through a macro, or in a file that we did not find. Only C++ can
    // ask the compiler for such a declaration's types.
    if (!llvm::all_of(device.parameters, isKnown) && !options.rawParameters && !result.isC() &&
        isNameable(kernel.deviceName) &&
        (declared.isIncomplete || declared.mentioned.contains(kernel.deviceName))) {
      declare(kernel, device, "::" + kernel.deviceName, {});
      return takeParametersFromHeader(kernel);
    }
    takeParametersFromImage(kernel, device);
  }

  /// An `extern "C"` function is the same function in whichever namespace it is declared.
  const std::pair<const std::string, DeclaredFunction> *findCFunction(const std::string &name) {
    if (!isNameable(name))
      return nullptr;
    for (const auto &function : declared.functions)
      if (function.first == name ||
          (function.second.isKernel && function.first.ends_with("::" + name)))
        return &function;
    return nullptr;
  }

  /// The header's declaration of this kernel, if there can be no doubt which one it is.
  const DeclaredFunction *findOnlyDeclaration(const BoundKernel &kernel) {
    const std::string name = kernel.symbol.qualifiedName();
    const bool isInstance = kernel.symbol.templateArguments.has_value();
    if (!isNameable(name) || declared.functions.count(name) != 1 ||
        (isInstance ? !kernel.isTemplate : kernelsNamed[name] != 1))
      return nullptr;
    const DeclaredFunction &function = declared.functions.find(name)->second;
    return function.isKernel && function.isTemplate == isInstance ? &function : nullptr;
  }

  /// Holds the image's sizes against the header's declaration instead of the mangled types.
  void declare(BoundKernel &kernel, const DeviceKernel &device, std::string declaration,
               const DeclaredFunction &function) {
    kernel.declaration = std::move(declaration);
    kernel.parameters.resize(device.parameters.size());
    for (const auto &[index, parameter] : llvm::enumerate(kernel.parameters)) {
      parameter.size = device.parameters[index].size;
      parameter.heldType =
          format("kernlink_support::Parameter<{0}, {1}>", declaredParameters(kernel), index);
      parameter.text = index < function.parameters.size() ? function.parameters[index] : "";
      parameter.isHeldByKind = true;
      if (!kernel.symbol.parameters)
        parameter.cType = cTypeOfDeclared(parameter.text, declared);
    }
    // C cannot ask the compiler for a declaration's types, so it must have read all of them.
    if (result.isC() && !kernel.symbol.parameters &&
        function.parameters.size() != device.parameters.size())
      refusals.try_emplace(kernel.deviceName,
                           format("it has {0} in the image, but {1} in the header",
                                  counted(device.parameters.size(), "parameter"),
                                  function.parameters.size()));
  }

  static void takeParametersFromHeader(BoundKernel &kernel) {
    for (BoundParameter &parameter : kernel.parameters) {
      parameter.type = parameter.stubType = parameter.heldType;
      parameter.isClass = true;
    }
  }

  void takeParametersFromName(BoundKernel &kernel, const DeviceKernel &device) {
    for (const auto &[index, type] : llvm::enumerate(*kernel.symbol.parameters))
      kernel.parameters.push_back(
          parameterFromName(kernel, index, type, device.parameters[index].size));

    const DeclaredFunction *function = findOnlyDeclaration(kernel);
    const bool hasGaps = !hasStubTypes(kernel);
    // The header's template may be another overload, so it is only a last resort.
    if (function && (!function->isTemplate ||
                     (hasGaps && function->parameters.size() == device.parameters.size()))) {
      declare(kernel, device, reference(kernel.symbol.qualifiedName(), kernel.symbol), *function);
      if (hasGaps)
        takeParametersFromHeader(kernel);
    } else if (hasGaps && kernel.isTemplate && !kernel.symbol.isInternal && !device.isLocal) {
      noteMissingStub(kernel, "a parameter's type is given by an expression; declare the template, "
                              "once, in a file given with --header");
    }
  }

  BoundParameter parameterFromName(const BoundKernel &kernel, size_t index, const Spelling &type,
                                   uint32_t size) {
    const bool isByValue = type.kind == Spelling::Kind::Named;
    if (canName(type, /*trustUnseenHeaders=*/isByValue && !options.rawParameters))
      return {size,
              type.code,
              type.code,
              isByValue,
              type.code,
              type.code,
              cTypeOfSpelling(type, declared),
              isByValue};
    if (size == kPointerBytes && type.kind == Spelling::Kind::Pointer)
      return plainParameter(size, "void *");
    if (size == kPointerBytes && type.kind == Spelling::Kind::PointerToConst)
      return plainParameter(size, "const void *");
    if (size == kPointerBytes && type.kind == Spelling::Kind::FunctionPointer)
      return pointerOrInteger("void *", "const void *");
    // No header can declare a lambda or a local class, so we do not ask for one.
    if (type.isSpellable)
      askForHeader(kernel, format("parameter {0} has type {1}, which is not known; declare the "
                                  "type in a file given with --header",
                                  index + 1, llvm::StringRef(type.code).ltrim(':')));
    return rawParameter(size);
  }

  void takeParametersFromImage(BoundKernel &kernel, const DeviceKernel &device) {
    const bool hasPtx = llvm::any_of(module.targets, std::mem_fn(&model::Target::isVirtual));
    std::optional<size_t> firstUnknown;
    bool areScalars = hasPtx;
    for (const auto &[index, parameter] : llvm::enumerate(device.parameters)) {
      const std::optional<BoundParameter> known = parameterFromImage(parameter);
      kernel.parameters.push_back(known.value_or(rawParameter(parameter.size)));
      if (!known)
        firstUnknown = firstUnknown.value_or(index);
      areScalars &= parameter.kind != ParameterKind::Aggregate;
    }
    if (!firstUnknown)
      return;
    const std::string request =
        format("the image does not give the type of parameter {0} ({1}); declare the kernel in a "
               "file given with --header",
               *firstUnknown + 1, counted(device.parameters[*firstUnknown].size, "byte"));
    if (isNameable(kernel.deviceName) && !areScalars)
      askForHeader(kernel, request);
    else if (isNameable(kernel.deviceName))
      noteMissingStub(kernel, request);
  }

  void noteMissingStub(const BoundKernel &kernel, const std::string &request) {
    if (!options.rawParameters && wantsStubs())
      result.notes.push_back(
          format("kernel {0} gets no stub for <<<>>>: {1}", demangled(kernel.deviceName), request));
  }

  void askForHeader(const BoundKernel &kernel, const std::string &request) {
    if (!options.rawParameters)
      refusals.try_emplace(kernel.deviceName, request + ", or pass bytes with --raw-parameters");
  }

  llvm::Error reportRefusals() const {
    llvm::Error errors = llvm::Error::success();
    size_t shown = 0;
    for (const auto &[name, request] : refusals) {
      if (shown++ == kMaxRefusals)
        return llvm::joinErrors(std::move(errors), fail("and {0} more like these",
                                                        grouped(refusals.size() - kMaxRefusals)));
      errors =
          llvm::joinErrors(std::move(errors), fail("kernel {0}: {1}", demangled(name), request));
    }
    return errors;
  }

  static bool hasStubTypes(const BoundKernel &kernel) {
    return llvm::none_of(kernel.parameters, [](const auto &p) { return p.stubType.empty(); });
  }

  /// <<<>>> is C++, and goes through the runtime.
  bool wantsStubs() const { return !options.noStubs && !result.isC() && !result.isDriver(); }

  void takeBounds(BoundKernel &kernel, const DeviceKernel &device) {
    kernel.bounds = device.bounds;
    if (kernel.bounds.maxThreads == 0)
      kernel.bounds.maxThreads = model::volumeOf(kernel.bounds.block);
    if (device.hasSeveralShapes)
      result.notes.push_back(format("kernel {0} requires another block or cluster in some images "
                                    "than in others, so the caller must give it",
                                    demangled(kernel.deviceName)));
    if (kernel.localPointers().size() > 1)
      result.notes.push_back(format("kernel {0} has several local pointers, whose memory HIP "
                                    "would let overlap, so its launch returns hipErrorNotSupported",
                                    demangled(kernel.deviceName)));
  }

  void chooseSymbols(BoundKernel &kernel, const DeviceKernel &device) {
    // Handwritten PTX often leaves out `.visible` without meaning `static`.
    const bool isStatic = kernel.symbol.isInternal || (device.isLocal && kernel.symbol.parameters);
    if (!wantsStubs() || isStatic || !hasStubTypes(kernel) || !isPlainSymbol(kernel.deviceName) ||
        module.kernels.contains(kernel.symbol.stubName))
      return;
    kernel.stubSymbol = kernel.symbol.stubName;
    if (!isSystemSymbol(kernel.deviceName) || !kernel.declaration.empty())
      kernel.ownSymbol = kernel.deviceName;
  }

  void addVariable(const std::string &deviceName, const DeviceVariable &device) {
    BoundVariable variable{deviceName, parseSymbol(deviceName), device};
    const std::string name = variable.symbol.qualifiedName();
    const auto found = declared.variables.find(name);
    if (found != declared.variables.end() && isNameable(name) &&
        (!variable.symbol.templateArguments || canNameTemplateArguments(variable.symbol))) {
      variable.declaration = reference(name, variable.symbol);
      variable.isDefinedByHeader = found->second.isStrongDefinition && !variable.symbol.isInternal;
    }
    result.variables.push_back(std::move(variable));
  }

  const Module &module;
  const Declarations &declared;
  const Options &options;
  Interface result;
  llvm::StringMap<size_t> kernelsNamed;
  std::map<std::string, std::string> refusals;
};

} // namespace

std::string BoundKernel::parameterTypes() const {
  return llvm::join(llvm::map_range(parameters, std::mem_fn(&BoundParameter::type)), ", ");
}

std::string BoundKernel::overloadChoice() const {
  return isOverloaded ? "kernlink_support::Parameters<" + parameterTypes() + ">" : "";
}

std::vector<size_t> BoundKernel::localPointers() const {
  std::vector<size_t> indices;
  for (const auto &[index, parameter] : llvm::enumerate(parameters))
    if (parameter.kind == ParameterKind::LocalPointer && parameter.size == sizeof(uint32_t))
      indices.push_back(index);
  return indices;
}

std::string declaredParameters(const BoundKernel &kernel) {
  return format("KERNLINK_PARAMETERS({0})", kernel.declaration);
}

llvm::Expected<Interface> describeInterface(const Module &module, const Declarations &declared,
                                            const Options &options) {
  return InterfaceBuilder(module, declared, options).build();
}

} // namespace kernlink::bind
