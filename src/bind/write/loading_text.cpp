#include "bind/write/loading_text.h"

#include "bind/write/runtime_text.h"
#include "formats/signatures.h"
#include "host/registration/driver_record.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlink::bind {
namespace {

// No public header declares these.
constexpr llvm::StringLiteral kRegistrationCalls = R"(
KERNLINK_C void **__gpuRegisterFatBinary(const void *wrapper);
KERNLINK_C void __gpuUnregisterFatBinary(void **module);
KERNLINK_C void __gpuRegisterFunction(void **module, const void *handle, const char *deviceName,
                                      const char *name, int threadLimit, void *, void *, void *,
                                      void *, int *);
KERNLINK_C void __gpuRegisterVar(void **module, void *shadow, const char *deviceName,
                                 const char *name, int isExtern, size_t size, int isConstant,
                                 int isGlobal);
)";

constexpr llvm::StringLiteral kCudaRegistrationCalls =
    R"(KERNLINK_C void __cudaRegisterManagedVar(void **module, void **pointer, const char *deviceName,
                                         const char *name, int isExtern, size_t size,
                                         int isConstant, int isGlobal);
KERNLINK_C void __cudaRegisterFatBinaryEnd(void **module);
KERNLINK_C char __cudaInitModule(void **module);
)";

constexpr llvm::StringLiteral kHipRegistrationCalls =
    R"(KERNLINK_C void __hipRegisterManagedVar(void **module, void **pointer, void *initialValue,
                                        const char *name, size_t size, unsigned alignment);
)";

constexpr llvm::StringLiteral kRegistrationOpening = R"(
static void **kernlinkModules[kernlinkModuleCount];
static bool kernlinkIsRegistered;

static void kernlinkUnregister(void) {
  for (int module = 0; module < kernlinkModuleCount; ++module)
    __gpuUnregisterFatBinary(kernlinkModules[module]);
}

// The priority puts this before the program's own static constructors, and so its exit handler
// after their destructors. The lookups call it too, for whatever runs even earlier. It is never
// inlined, so that tools find each registration once.
__attribute__((constructor(101), noinline)) static void kernlinkRegister(void) {
  if (kernlinkIsRegistered)
    return;
  kernlinkIsRegistered = true;
  void **module;
)";

constexpr llvm::StringLiteral kRegisterKernels =
    R"(  for (const KernlinkKernel *k = kernlinkKernels + {0}; k != kernlinkKernels + {1}; ++k)
    __gpuRegisterFunction(module, k->handle, k->name, k->name, -1, KERNLINK_NULL, KERNLINK_NULL,
                          KERNLINK_NULL, KERNLINK_NULL, KERNLINK_NULL);
)";

constexpr llvm::StringLiteral kRuntimeKernelLookups = R"(
KERNLINK_LOOKUP const void *kernlinkHandleOf(size_t index) {
  if (!kernlinkIsRegistered)
    kernlinkRegister();
  return kernlinkKernels[index].handle;
}

KERNLINK_LOOKUP KernlinkError kernlinkFind(size_t index, KernlinkFound *found) {
  if (!kernlinkIsRegistered)
    kernlinkRegister();
  found->handle = kernlinkKernels[index].handle;
  found->traits = &kernlinkTraits[index];
  found->allowed = kernlinkAllowed[index];
  return gpuSuccess;
}
)";

constexpr llvm::StringLiteral kRuntimeVariableLookups = R"(
KERNLINK_LOOKUP void *kernlinkSymbolOf(size_t index) {{
  kernlinkRegister();
  return &kernlinkShadows[index];
}

KERNLINK_LOOKUP void *kernlinkManaged(size_t index) {{
  kernlinkRegister();
{0}  return kernlinkShadows[index];
}
)";

// In C++ the header has these, since they follow the caller's choice of default stream.
constexpr llvm::StringLiteral kRuntimeAccessors = R"(
KERNLINK_LOOKUP KernlinkError kernlinkAddress(size_t index, void **address) {
  if (kernlinkVariables[index].memory != kernlinkManagedMemory)
    return gpuGetSymbolAddress(address, kernlinkSymbolOf(index));
  return (*address = kernlinkManaged(index)) ? gpuSuccess : gpuErrorInvalidSymbol;
}

KERNLINK_LOOKUP KernlinkError kernlinkRead(size_t index, void *value) {
  return gpuMemcpyFromSymbol(value, kernlinkSymbolOf(index), kernlinkVariables[index].size, 0,
                             gpuMemcpyDeviceToHost);
}

KERNLINK_LOOKUP KernlinkError kernlinkWrite(size_t index, const void *value) {
  return gpuMemcpyToSymbol(kernlinkSymbolOf(index), value, kernlinkVariables[index].size, 0,
                           gpuMemcpyHostToDevice);
}
)";

// The layout is described in host/driver_record.h.
constexpr llvm::StringLiteral kDriverRecord = R"(
// From this, `kernlink check` learns what the module will ask of the driver. The code reads it too,
// so that no linker drops it.
__attribute__((section("{0}"), aligned(8), used))
static volatile struct {{
  uint64_t version;
  const volatile struct KernlinkWrapper *wrapper;
  const KernlinkKernel *kernels;
  uint64_t kernelCount;
  const KernlinkVariable *variables;
  uint64_t variableCount;
} kernlinkRecords[] = {{
{1}};
)";

constexpr llvm::StringLiteral kCudaLibraries = R"(
// One library serves every context, also those that are made later.
typedef CUlibrary KernlinkLibrary;
enum { kernlinkSlotCount = 1 };
static CUresult kernlinkCurrentSlot(int *slot) {
  *slot = 0;
  return CUDA_SUCCESS;
}
static CUresult kernlinkLoadImage(CUlibrary *library, const void *image) {
  return cuLibraryLoadData(library, image, KERNLINK_NULL, KERNLINK_NULL, 0, KERNLINK_NULL,
                           KERNLINK_NULL, 0);
}
#define KERNLINK_UNLOAD cuLibraryUnload
#define KERNLINK_GET_KERNEL cuLibraryGetKernel
#define KERNLINK_GET_VARIABLE(isManaged) ((isManaged) ? cuLibraryGetManaged : cuLibraryGetGlobal)
#define KERNLINK_COPY_OUT cuMemcpyDtoH
#define KERNLINK_COPY_IN cuMemcpyHtoD
typedef CUdeviceptr KernlinkAddress;
)";

constexpr llvm::StringLiteral kHipLibraries = R"(
// A module belongs to the device that was current when it was loaded.
typedef hipModule_t KernlinkLibrary;
enum { kernlinkSlotCount = 128 };
static hipError_t kernlinkCurrentSlot(int *slot) {
  const hipError_t error = hipGetDevice(slot);
  return !error && *slot >= kernlinkSlotCount ? hipErrorInvalidDevice : error;
}
static hipError_t kernlinkLoadImage(hipModule_t *library, const void *image) {
  return hipModuleLoadData(library, image);
}
#define KERNLINK_UNLOAD hipModuleUnload
#define KERNLINK_GET_KERNEL hipModuleGetFunction
#define KERNLINK_GET_VARIABLE(isManaged) hipModuleGetGlobal
#define KERNLINK_COPY_OUT hipMemcpyDtoH
#define KERNLINK_COPY_IN hipMemcpyHtoD
typedef hipDeviceptr_t KernlinkAddress;
)";

constexpr llvm::StringLiteral kDriverLoading = R"(
static pthread_mutex_t kernlinkMutex = PTHREAD_MUTEX_INITIALIZER;
static KernlinkLibrary kernlinkLibraries[kernlinkSlotCount][kernlinkModuleCount];

// A failure is not remembered, since it may only mean that the driver has not been started yet.
static KernlinkError kernlinkLoad(int slot, size_t module, KernlinkLibrary *library) {
  KernlinkError error = (KernlinkError)0;
  pthread_mutex_lock(&kernlinkMutex);
  *library = kernlinkLibraries[slot][module];
  if (!*library && !(error = kernlinkLoadImage(library, kernlinkRecords[module].wrapper->image)))
    kernlinkLibraries[slot][module] = *library;
  pthread_mutex_unlock(&kernlinkMutex);
  return error;
}

// After the program's own static destructors, or at dlclose.
__attribute__((destructor(101))) static void kernlinkUnload(void) {
  for (int slot = 0; slot < kernlinkSlotCount; ++slot)
    for (int module = 0; module < kernlinkModuleCount; ++module)
      if (kernlinkLibraries[slot][module])
        (void)KERNLINK_UNLOAD(kernlinkLibraries[slot][module]);
}
)";

constexpr llvm::StringLiteral kDriverKernelLookup = R"(
static KernlinkHandle kernlinkHandles[kernlinkSlotCount][kernlinkKernelCount];

static size_t kernlinkModuleOf(size_t index) {
  size_t module = 0;
  while (index >= kernlinkRecords[module].kernelCount)
    index -= kernlinkRecords[module++].kernelCount;
  return module;
}

// Only the first use of a kernel takes the lock.
KERNLINK_LOOKUP KernlinkError kernlinkFind(size_t index, KernlinkFound *found) {
  KernlinkLibrary library;
  int slot = 0;
  KernlinkError error = kernlinkCurrentSlot(&slot);
  if (error)
    return error;
  found->handle = __atomic_load_n(&kernlinkHandles[slot][index], __ATOMIC_ACQUIRE);
  found->traits = &kernlinkTraits[index];
  found->allowed = kernlinkAllowed[index];
  if (!found->handle && !(error = kernlinkLoad(slot, kernlinkModuleOf(index), &library)) &&
      !(error = KERNLINK_GET_KERNEL(&found->handle, library, kernlinkKernels[index].name)))
    __atomic_store_n(&kernlinkHandles[slot][index], found->handle, __ATOMIC_RELEASE);
  return error;
}
)";

constexpr llvm::StringLiteral kDriverAccessors = R"(
KERNLINK_LOOKUP KernlinkError kernlinkAddress(size_t index, void **address) {
  const KernlinkVariable *const variable = &kernlinkVariables[index];
  KernlinkLibrary library;
  KernlinkAddress found = (KernlinkAddress)0;
  size_t size = 0;
  int slot = 0;
  KernlinkError error = kernlinkCurrentSlot(&slot);
  if (!error && !(error = kernlinkLoad(slot, 0, &library)))
    error = KERNLINK_GET_VARIABLE(variable->memory == kernlinkManagedMemory)(&found, &size, library,
                                                                             variable->name);
  *address = (void *)(uintptr_t)found;
  return error;
}

KERNLINK_LOOKUP KernlinkError kernlinkRead(size_t index, void *value) {
  void *address = KERNLINK_NULL;
  const KernlinkError error = kernlinkAddress(index, &address);
  return error ? error
               : KERNLINK_COPY_OUT(value, (KernlinkAddress)(uintptr_t)address,
                                   kernlinkVariables[index].size);
}

KERNLINK_LOOKUP KernlinkError kernlinkWrite(size_t index, const void *value) {
  void *address = KERNLINK_NULL;
  const KernlinkError error = kernlinkAddress(index, &address);
  return error ? error
               : KERNLINK_COPY_IN((KernlinkAddress)(uintptr_t)address, (void *)(uintptr_t)value,
                                  kernlinkVariables[index].size);
}
)";

/// A statement for each, since a managed variable and another take different calls.
std::string registerVariable(const Interface &interface, size_t index) {
  const BoundVariable &variable = interface.variables[index];
  const std::string name = format("kernlinkVariables[{0}].name", index);
  if (variable.isManaged() && interface.isHip())
    return format("  __hipRegisterManagedVar(module, &kernlinkShadows[{0}], kernlinkInitial{0}, "
                  "{1}, {2}u, {3});\n",
                  index, name, variable.device.size, variable.device.initial.alignment);
  return format("  {0}(module, &kernlinkShadows[{1}], {2}, {2}, 0, {3}u, {4}, 0);\n",
                variable.isManaged() ? "__cudaRegisterManagedVar"
                                     : forVendor("__gpuRegisterVar", interface.vendor),
                index, name, variable.device.size,
                variable.device.memory == model::Memory::Constant ? 1 : 0);
}

/// For each image set, its first kernel and the one after its last.
std::vector<std::pair<size_t, size_t>> kernelRanges(const Interface &interface) {
  std::vector<std::pair<size_t, size_t>> ranges(1);
  for (const auto &[index, kernel] : llvm::enumerate(interface.kernels)) {
    ranges.resize(kernel.module + 1, {index, index});
    ranges.back().second = index + 1;
  }
  return ranges;
}

std::string registerVariables(const Interface &interface) {
  std::string text;
  for (const bool isManaged : {false, true})
    for (const auto &[index, variable] : llvm::enumerate(interface.variables))
      if (variable.isManaged() == isManaged)
        text += registerVariable(interface, index);
  return text;
}

} // namespace

std::string registrationCode(const Interface &interface) {
  const auto fixed = [&](llvm::StringRef text) { return forVendor(text, interface.vendor); };
  std::string text = fixed(kRegistrationCalls);
  text += interface.isHip() ? kHipRegistrationCalls : kCudaRegistrationCalls;
  text += fixed(kRegistrationOpening);
  for (const auto &[module, range] : llvm::enumerate(kernelRanges(interface))) {
    text += format(fixed("  module = kernlinkModules[{0}] = "
                         "__gpuRegisterFatBinary(&kernlinkWrapper{0});\n")
                       .c_str(),
                   module);
    if (range.first != range.second)
      text += format(fixed(kRegisterKernels).c_str(), range.first, range.second);
    text += module == 0 ? registerVariables(interface) : "";
    text += interface.isHip() ? "" : "  __cudaRegisterFatBinaryEnd(module);\n";
  }
  const bool hasManaged = llvm::any_of(interface.variables, std::mem_fn(&BoundVariable::isManaged));
  text += "  atexit(kernlinkUnregister); // dlclose runs it too.\n}\n";

  if (!interface.kernels.empty())
    text += fixed(kRuntimeKernelLookups);
  if (!interface.variables.empty())
    text += format(kRuntimeVariableLookups.data(),
                   hasManaged && !interface.isHip()
                       ? "  __cudaInitModule(kernlinkModules[0]); // Fills in the pointers.\n"
                       : "");
  if (!interface.variables.empty() && interface.isC())
    text += fixed(kRuntimeAccessors);
  return text;
}

std::string driverCode(const Interface &interface) {
  const auto table = [](const char *name, size_t first, size_t end) {
    return first == end ? "KERNLINK_NULL, 0" : format("{0} + {1}, {2}", name, first, end - first);
  };
  std::string records;
  for (const auto &[module, range] : llvm::enumerate(kernelRanges(interface)))
    records += format("    {{{0}, &kernlinkWrapper{1}, {2}, {3}},\n", host::kDriverRecordVersion,
                      module, table("kernlinkKernels", range.first, range.second),
                      table("kernlinkVariables", 0, module == 0 ? interface.variables.size() : 0));
  std::string text = format(kDriverRecord.data(), kDriverRecordSection, records);
  text += interface.isHip() ? kHipLibraries : kCudaLibraries;
  text += kDriverLoading;
  text += interface.kernels.empty() ? "" : kDriverKernelLookup;
  text += interface.variables.empty() ? "" : kDriverAccessors;
  return text;
}

} // namespace kernlink::bind
