#include "bind/triton/rows.h"

#include "bind/cpp_text.h"
#include "bind/read/library_types.h"
#include "bind/read/public_names.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

namespace kernlink::bind::triton {
namespace {

using llvm::StringRef;
using model::ParameterKind;

struct Element {
  StringRef inIr;
  uint32_t size;
  ParameterKind kind;
  StringRef forCuda;
  StringRef forHip = forCuda; ///< Empty if HIP's headers have no such type in every release.
};

/// The IR's integers have no sign.
constexpr Element kElements[] = {
    {"i1", 1, ParameterKind::Signed, "bool"},
    {"i8", 1, ParameterKind::Signed, "int8_t"},
    {"i16", 2, ParameterKind::Signed, "int16_t"},
    {"i32", 4, ParameterKind::Signed, "int32_t"},
    {"i64", 8, ParameterKind::Signed, "int64_t"},
    {"f32", 4, ParameterKind::Float, "float"},
    {"f64", 8, ParameterKind::Float, "double"},
    {"f16", 2, ParameterKind::Aggregate, "__half"},
    {"bf16", 2, ParameterKind::Aggregate, "__nv_bfloat16", "hip_bfloat16"},
    {"f8E4M3FN", 1, ParameterKind::Aggregate, "__nv_fp8_e4m3", ""},
    {"f8E5M2", 1, ParameterKind::Aggregate, "__nv_fp8_e5m2", ""},
    {"!tt.tensordesc", 128, ParameterKind::Aggregate, "CUtensorMap_st", ""},
};

const Element *findElement(StringRef type) {
  const auto *found =
      std::ranges::find(kElements, type.take_front(type.find_first_of("<,>")), &Element::inIr);
  return found == std::end(kElements) ? nullptr : found;
}

/// Empty if the language has no name for it. Otherwise its header is included.
std::string typeNameOf(const Element *element, Interface &interface) {
  if (!element || element->kind != ParameterKind::Aggregate)
    return element ? element->forCuda.str() : "";
  const StringRef name = interface.isHip() ? element->forHip : element->forCuda;
  if (name.empty() || interface.isC())
    return "";
  interface.libraryHeaders.insert(headerOfLibraryType(name, interface.vendor).str());
  return "::" + name.str();
}

llvm::Expected<BoundParameter> parameterFor(const Argument &argument, uint32_t sizeInImage,
                                            Interface &interface) {
  StringRef type = argument.type;
  const bool isPointer = type.consume_front("!tt.ptr<");
  const Element *element = findElement(type);
  const std::string name = typeNameOf(element, interface);
  BoundParameter parameter{.size = sizeInImage};
  if (isPointer) {
    // Neither the metadata nor the signature says which pointers are written through.
    parameter = {.size = sizeof(uint64_t),
                 .type = format("const {0} *", name.empty() ? "void" : name)};
    parameter.kind = ParameterKind::Pointer;
  } else if (element) {
    parameter = {.size = element->size, .type = name};
    parameter.kind = element->kind;
  }
  if (parameter.size != sizeInImage)
    return fail("argument {0} has {1} in the IR and {2} in the image", argument.name,
                counted(parameter.size, "byte"), sizeInImage);
  parameter.isClass = parameter.type.empty() || parameter.kind == ParameterKind::Aggregate;
  parameter.cType.code = parameter.type;
  if (parameter.type.empty())
    parameter.type = format("kernlink_support::Bytes<{0}>", sizeInImage);
  if (isPointer || parameter.kind == ParameterKind::Signed)
    parameter.divisor = argument.divisor;
  parameter.text = argument.name + ": " + argument.type;
  if (parameter.divisor > 1)
    parameter.text += format(" divisible by {0}", parameter.divisor);
  if (argument.hasShortRange)
    parameter.text += " within 2 GiB";
  return parameter;
}

/// A name that hides nothing which the launch functions use.
std::string parameterName(StringRef wanted, llvm::StringSet<> &taken) {
  static const llvm::Regex used(
      "^(grid|stream|launch|filled|arguments|node|graph|after|afterCount|"
      "exec|(u?int.*|size)_t|I|NULL|EOF|M_.*|(_[_A-Z]|[kK]ernlink|KERNLINK).*)$");
  std::string name = toIdentifier(wanted);
  if (!isFreeName(name) || used.match(name))
    name = "argument_" + name;
  while (!taken.insert(name).second)
    name += "_";
  return name;
}

/// Triton's launcher passes null for one that the kernel does not use.
BoundParameter scratchParameter(Scratch scratch, const char *name) {
  BoundParameter parameter{.size = sizeof(uint64_t), .type = "void *", .cType = {"void *"}};
  parameter.kind = ParameterKind::Pointer;
  parameter.isSuppliedNull = scratch.bytes == 0;
  parameter.isRequired = !parameter.isSuppliedNull;
  parameter.divisor = parameter.isRequired ? scratch.alignment : 1;
  parameter.text = format("{0}: {1} for each block", name, counted(scratch.bytes, "byte"));
  return parameter;
}

llvm::Error addParameters(const Compiled &compiled, const DeviceKernel &device, BoundKernel &kernel,
                          Interface &interface) {
  constexpr const char *kScratchNames[] = {"globalScratch", "profileScratch"};
  const size_t own = compiled.arguments.size();
  if (device.parameters.size() < own || device.parameters.size() > own + compiled.scratch.size())
    return fail("the IR has {0}, and the image {1}", counted(own, "argument"),
                counted(device.parameters.size(), "parameter"));
  llvm::StringSet<> taken;
  for (const auto [index, inImage] : llvm::enumerate(device.parameters)) {
    BoundParameter &parameter = kernel.parameters.emplace_back();
    if (index < own) {
      KL_TRY(parameter, parameterFor(compiled.arguments[index], inImage.size, interface));
    } else if (inImage.size == sizeof(uint64_t)) {
      parameter = scratchParameter(compiled.scratch[index - own], kScratchNames[index - own]);
    } else {
      return fail("parameter {0} of the image is neither in the IR nor a pointer", index + 1);
    }
    parameter.name = parameterName(index < own ? StringRef(compiled.arguments[index].name)
                                               : kScratchNames[index - own],
                                   taken);
  }
  return llvm::Error::success();
}

llvm::Error addKernel(const Variant &variant, const Module &module, Interface &interface) {
  const Compiled &compiled = variant.compiles.front();
  const auto device = module.kernels.find(compiled.name);
  if (device == module.kernels.end())
    return fail("the metadata names the kernel {0}, which the image does not have", compiled.name);
  const Settings &settings = compiled.settings;
  BoundKernel kernel{compiled.name, {.identifier = variant.name}};
  kernel.bounds = {{settings.threads, 1, 1}, {}, settings.threads};
  if (model::volumeOf(settings.cluster) > 1)
    kernel.bounds.cluster = settings.cluster;
  const model::LaunchBounds &inImage = device->second.bounds;
  if (const uint32_t threads = std::max(model::volumeOf(inImage.block), inImage.maxThreads);
      threads != 0 && threads != settings.threads)
    return fail("the metadata has a block of {0} threads, and the image one of {1}",
                settings.threads, threads);
  KL_CHECK(addParameters(compiled, device->second, kernel, interface));
  kernel.module = interface.kernels.size();
  kernel.preset = {settings.sharedBytes, settings.isCooperative, settings.isDependent};
  for (const Compiled &each : variant.compiles)
    kernel.preset->origins.push_back(format("{0}, hash {1}", each.target, each.hash));
  interface.kernels.push_back(std::move(kernel));
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Bound> bindVariants(llvm::ArrayRef<Variant> variants, const Options &options) {
  Bound bound{{.api = options.api, .language = options.language}, {}};
  for (const Variant &variant : variants) {
    std::vector<Input> inputs;
    inputs.reserve(variant.compiles.size());
    for (const Compiled &compiled : variant.compiles)
      inputs.push_back({compiled.imagePath, compiled.image});
    KL_TRY(bound.modules.emplace_back(), readModule(inputs));
    const Module &module = bound.modules.back();
    if (module.vendor != bound.modules.front().vendor)
      return fail("{0} and {1} are for different vendors; bind each vendor's folders to a prefix "
                  "of their own",
                  variants.front().compiles.front().imagePath, inputs.front().path);
    bound.interface.vendor = module.vendor;
    KL_CHECK(within(inputs.front().path, addKernel(variant, module, bound.interface)));
  }
  choosePublicNames(bound.interface);
  return bound;
}

} // namespace kernlink::bind::triton
