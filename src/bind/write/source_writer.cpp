// The source holds what a GPU compiler puts in a host object: stubs, the tables of kernels and
// variables, the code that registers or loads them, and the image. In C, the user's headers share
// one scope with it, so each of its names starts with "kernlink".

#include "bind/cpp_text.h"
#include "bind/write/c_writer.h"
#include "bind/write/embedding.h"
#include "bind/write/launch_text.h"
#include "bind/write/loading_text.h"
#include "bind/write/stub_writer.h"
#include "bind/write/writers.h"
#include "formats/signatures.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

struct VendorFormat {
  uint32_t wrapperMagic;
  llvm::StringLiteral wrapperSection;
  llvm::StringLiteral imageSection;
  unsigned imageAlignment;
};
constexpr VendorFormat kCudaFormat{kCudaWrapperMagic, kCudaWrapperSection, kCudaImageSection, 8};
constexpr VendorFormat kHipFormat{kHipWrapperMagic, kHipWrapperSection, kHipImageSection, 4096};

// C++ has the lookups in the header, and C keeps them to the source.
constexpr llvm::StringLiteral kCppLinkage = R"(
#define KERNLINK_C extern "C"
#define KERNLINK_LOOKUP
)";
constexpr llvm::StringLiteral kCLinkage = R"(
#define KERNLINK_C extern
#define KERNLINK_LOOKUP __attribute__((unused)) static
)";

// `check` reads these rows: see host/driver_record.h.
constexpr llvm::StringLiteral kRowTypes = R"(
typedef struct KernlinkKernel {
  const void *handle;
  const char *name;
} KernlinkKernel;

enum { kernlinkGlobalMemory, kernlinkConstantMemory, kernlinkManagedMemory };
typedef struct KernlinkVariable {
  const char *name;
  size_t size;
  size_t memory;
} KernlinkVariable;
)";

class SourceWriter {
public:
  SourceWriter(const Interface &interface, llvm::ArrayRef<Module> modules, const Naming &naming)
      : interface(interface), modules(modules), naming(naming),
        vendor(interface.isHip() ? kHipFormat : kCudaFormat) {}

  std::string write() {
    writeOpening();
    if (interface.kernels.empty() && interface.variables.empty())
      return text + "\n// The images hold no kernel and no variable, so none is loaded.\n";
    text += "\n#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n";
    if (interface.isC())
      text += kCLinkage.str() + launchCode(interface);
    else
      text += kCppLinkage.str() + "\nnamespace " + naming.privateNamespace + " {\n";
    text += writeStubs(interface, naming.privateNamespace);
    text += kRowTypes;
    writeKernelTables();
    writeVariableTables();
    writeWrappers();
    text += interface.isDriver() ? driverCode(interface) : registrationCode(interface);
    text += interface.isC() ? cDefinitions(interface, naming) + "\n"
                            : "\n} // namespace " + naming.privateNamespace + "\n\n";
    for (const auto &[index, module] : llvm::enumerate(modules))
      embed(text, module.packedImages,
            {vendor.imageSection, vendor.imageAlignment, imageSymbol(index)});
    return std::move(text);
  }

private:
  std::string imageSymbol(size_t index) const {
    return format("{0}_image{1}", naming.privateNamespace, index);
  }

  void writeOpening() {
    std::vector<std::string> targets;
    for (const Module &module : modules)
      for (const model::Target &target : module.targets)
        if (!llvm::is_contained(targets, target.name()))
          targets.push_back(target.name());
    const char *cuda = interface.isDriver() ? "CUDA driver" : "CUDA runtime";
    text = format("// Written by `kernlink bind`, for {0}. Do not edit.\n"
                  "// Compile it as plain {1}, and link it with the {2}.\n",
                  escaped(llvm::join(targets, ", ")), interface.isC() ? "C11" : "C++17",
                  interface.isHip() ? "HIP runtime" : cuda);
    text += stubPreamble(interface) + "#include \"" + naming.headerFile + "\"\n\n";
    text += interface.isDriver() ? "#include <pthread.h>\n" : "#include <stdlib.h>\n";
    text += stubIncludes(interface);
  }

  void writeKernelTables() {
    if (interface.kernels.empty())
      return;
    size_t privateHandles = 0;
    std::string rows;
    std::string traits;
    for (const auto &[index, kernel] : llvm::enumerate(interface.kernels)) {
      std::string handle = interface.isDriver() ? "KERNLINK_NULL" : handleOfStub(interface, index);
      if (handle.empty())
        handle = format("&kernlinkPrivateHandles[{0}]", privateHandles++);
      rows += format("    {{{0}, \"{1}\"},\n", handle, escaped(kernel.deviceName));
      const std::vector<size_t> locals = kernel.localPointers();
      const DeviceKernel &device = modules[kernel.module].kernels.at(kernel.deviceName);
      traits +=
          format("    {{{0}, {1}, {2}, {3}, {4}},\n", needsOf(kernel), device.staticSharedBytes,
                 locals.size(), locals.empty() ? 0 : locals.front(), device.bringsOwnShape);
    }
    text += format("\nenum {{ kernlinkKernelCount = {0} };\n", interface.kernels.size());
    if (privateHandles > 0)
      text += format("static char kernlinkPrivateHandles[{0}];\n", privateHandles);
    text += "static const KernlinkKernel kernlinkKernels[] = {\n" + rows + "};\n";
    text += "static const KernlinkTraits kernlinkTraits[] = {\n" + traits + "};\n";
    text += "static uint64_t kernlinkAllowed[kernlinkKernelCount][2];\n";
  }

  void writeVariableTables() {
    if (interface.variables.empty())
      return;
    constexpr const char *kMemories[] = {"Global", "Constant", "Managed"};
    text += "\nstatic const KernlinkVariable kernlinkVariables[] = {\n";
    for (const BoundVariable &variable : interface.variables)
      text += format("    {{\"{0}\", {1}u, kernlink{2}Memory},\n", escaped(variable.deviceName),
                     variable.device.size, kMemories[static_cast<int>(variable.device.memory)]);
    text += "};\n";
    if (!interface.isDriver())
      writeShadows();
  }

  /// The runtime knows a variable by the address of a host object. For a managed variable, it
  /// stores a pointer there.
  void writeShadows() {
    const bool hasManaged =
        llvm::any_of(interface.variables, std::mem_fn(&BoundVariable::isManaged));
    if (hasManaged && !interface.isHip())
      text += "__attribute__((section(\"__nv_managed_data__\")))\n";
    text += format("static void *kernlinkShadows[{0}];\n", interface.variables.size());
    for (const auto &[index, variable] : llvm::enumerate(interface.variables))
      if (variable.isManaged() && interface.isHip()) // The extra byte is for the literal's NUL.
        text += format("static char kernlinkInitial{0}[{1}u + 1] = \"{2}\";\n", index,
                       variable.device.size, escaped(variable.device.initial.bytes));
  }

  void writeWrappers() {
    text += "\nstruct KernlinkWrapper {\n  uint32_t magic, version;\n"
            "  const void *image, *unused;\n};\n";
    for (size_t index = 0; index < modules.size(); ++index)
      text += format("KERNLINK_C __attribute__((visibility(\"hidden\"))) const char {0}[];\n"
                     "__attribute__((section(\"{1}\"), aligned(8)))\n"
                     "static const struct KernlinkWrapper kernlinkWrapper{3} = {{{2}, 1, {0}, "
                     "KERNLINK_NULL};\n",
                     imageSymbol(index), vendor.wrapperSection,
                     format("{0:x}", vendor.wrapperMagic), index);
    text += format("enum {{ kernlinkModuleCount = {0} };\n", modules.size());
  }

  const Interface &interface;
  llvm::ArrayRef<Module> modules;
  const Naming &naming;
  const VendorFormat vendor;
  std::string text;
};

} // namespace

std::string writeSource(const Interface &interface, llvm::ArrayRef<Module> modules,
                        const Naming &naming) {
  return SourceWriter(interface, modules, naming).write();
}

} // namespace kernlink::bind
