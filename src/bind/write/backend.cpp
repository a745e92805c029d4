#include "bind/write/backend.h"

#include "bind/write/runtime_text.h"

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kRuntimeLaunch = R"(
KERNLINK_ACTION(kernlinkPlainAction) {
  return gpuLaunchKernel(handle, launch->grid, launch->block, arguments, launch->sharedBytes,
                         launch->stream);
}
)";

// HIP's graph calls take a module's function in the same field.
constexpr llvm::StringLiteral kRuntimeNodes = R"(
static inline struct gpuKernelNodeParams
kernlinkNodeOf(KernlinkHandle handle, const KernlinkLaunch *launch, void **arguments) {
  struct gpuKernelNodeParams node;
  node.func = (void *)(uintptr_t)handle;
  node.gridDim = launch->grid;
  node.blockDim = launch->block;
  node.sharedMemBytes = (unsigned)launch->sharedBytes;
  node.kernelParams = arguments;
  node.extra = KERNLINK_NULL;
  return node;
}

KERNLINK_ACTION(kernlinkUpdateAction) {
  const struct gpuKernelNodeParams node = kernlinkNodeOf(handle, launch, arguments);
  return place->exec ? gpuGraphExecKernelNodeSetParams(place->exec, *place->node, &node)
                     : gpuGraphKernelNodeSetParams(*place->node, &node);
}
)";

constexpr llvm::StringLiteral kCudaRuntimeCalls = R"(
#if CUDART_VERSION >= 11080
static inline unsigned kernlinkAttributesOf(const KernlinkLaunch *launch, bool isNode,
                                            cudaLaunchAttribute *list) {
  cudaLaunchAttribute *next = list;
  if (kernlinkIsSet(launch->cluster)) {
    next->id = cudaLaunchAttributeClusterDimension;
    next->val.clusterDim.x = launch->cluster.x;
    next->val.clusterDim.y = launch->cluster.y;
    next++->val.clusterDim.z = launch->cluster.z;
  }
  if (launch->cooperative) {
    next->id = cudaLaunchAttributeCooperative;
    next++->val.cooperative = 1;
  }
  if (launch->dependent && !isNode) {
    next->id = cudaLaunchAttributeProgrammaticStreamSerialization;
    next++->val.programmaticStreamSerializationAllowed = 1;
  }
  return (unsigned)(next - list);
}

KERNLINK_ACTION(kernlinkLaunchAction) {
  cudaLaunchAttribute list[3];
  const cudaLaunchConfig_t config = {launch->grid, launch->block, launch->sharedBytes,
                                     launch->stream, list, kernlinkAttributesOf(launch, false, list)};
  return config.numAttrs ? cudaLaunchKernelExC(&config, handle, arguments)
                         : kernlinkPlainAction(handle, launch, arguments, place);
}

KERNLINK_ACTION(kernlinkAddAction) {
  const struct cudaKernelNodeParams node = kernlinkNodeOf(handle, launch, arguments);
  cudaLaunchAttribute list[3];
  cudaError_t error =
      cudaGraphAddKernelNode(place->node, place->graph, place->after, place->afterCount, &node);
  for (unsigned left = kernlinkAttributesOf(launch, true, list); !error && left > 0; --left)
    if ((error = cudaGraphKernelNodeSetAttribute(*place->node, list[left - 1].id, &list[left - 1].val)))
      (void)cudaGraphDestroyNode(*place->node);
  return error;
}

static inline cudaError_t kernlinkAllowLargeCluster(KernlinkHandle handle) {
  return cudaFuncSetAttribute(handle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}
#else
KERNLINK_ACTION(kernlinkLaunchAction) {
  if (kernlinkIsSet(launch->cluster) || launch->cooperative)
    return cudaErrorNotSupported;
  return kernlinkPlainAction(handle, launch, arguments, place);
}

KERNLINK_ACTION(kernlinkAddAction) {
  const struct cudaKernelNodeParams node = kernlinkNodeOf(handle, launch, arguments);
  if (kernlinkIsSet(launch->cluster) || launch->cooperative)
    return cudaErrorNotSupported;
  return cudaGraphAddKernelNode(place->node, place->graph, place->after, place->afterCount, &node);
}

static inline cudaError_t kernlinkAllowLargeCluster(KernlinkHandle handle KERNLINK_UNUSED) {
  return cudaErrorNotSupported;
}
#endif

static inline cudaError_t kernlinkAllowLargeShared(KernlinkHandle handle) {
  struct cudaFuncAttributes kernel;
  int device = 0, most = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (!error)
    error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (!error)
    error = cudaFuncGetAttributes(&kernel, handle);
  return error ? error
               : cudaFuncSetAttribute(handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      most - (int)kernel.sharedSizeBytes);
}

// The bit that stands for the devices which those two calls reach, or 0 if there is none for them.
static inline uint64_t kernlinkDeviceBit(void) {
  int device = 0;
  return !cudaGetDevice(&device) && device < 64 ? (uint64_t)1 << device : 0;
}

static inline void kernlinkForgetError(void) { (void)cudaGetLastError(); }
)";

constexpr llvm::StringLiteral kCudaDriverCalls = R"(
// The driver takes a CUkernel for a CUfunction, and finds the context from the stream.
KERNLINK_ACTION(kernlinkPlainAction) {
  return cuLaunchKernel((CUfunction)handle, launch->grid.x, launch->grid.y, launch->grid.z,
                        launch->block.x, launch->block.y, launch->block.z,
                        (unsigned)launch->sharedBytes, launch->stream, arguments, KERNLINK_NULL);
}

static inline unsigned kernlinkAttributesOf(const KernlinkLaunch *launch, bool isNode,
                                            CUlaunchAttribute *list) {
  CUlaunchAttribute *next = list;
  if (kernlinkIsSet(launch->cluster)) {
    next->id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    next->value.clusterDim.x = launch->cluster.x;
    next->value.clusterDim.y = launch->cluster.y;
    next++->value.clusterDim.z = launch->cluster.z;
  }
  if (launch->cooperative) {
    next->id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    next++->value.cooperative = 1;
  }
  if (launch->dependent && !isNode) {
    next->id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    next++->value.programmaticStreamSerializationAllowed = 1;
  }
  return (unsigned)(next - list);
}

KERNLINK_ACTION(kernlinkLaunchAction) {
  CUlaunchAttribute list[3];
  const CUlaunchConfig config = {launch->grid.x, launch->grid.y, launch->grid.z,
                                 launch->block.x, launch->block.y, launch->block.z,
                                 (unsigned)launch->sharedBytes, launch->stream,
                                 list, kernlinkAttributesOf(launch, false, list)};
  return config.numAttrs ? cuLaunchKernelEx(&config, (CUfunction)handle, arguments, KERNLINK_NULL)
                         : kernlinkPlainAction(handle, launch, arguments, place);
}

static inline CUDA_KERNEL_NODE_PARAMS
kernlinkNodeOf(KernlinkHandle handle, const KernlinkLaunch *launch, void **arguments) {
  const CUDA_KERNEL_NODE_PARAMS node = {KERNLINK_NULL,
                                        launch->grid.x, launch->grid.y, launch->grid.z,
                                        launch->block.x, launch->block.y, launch->block.z,
                                        (unsigned)launch->sharedBytes, arguments, KERNLINK_NULL,
                                        handle, KERNLINK_NULL};
  return node;
}

KERNLINK_ACTION(kernlinkAddAction) {
  const CUDA_KERNEL_NODE_PARAMS node = kernlinkNodeOf(handle, launch, arguments);
  CUlaunchAttribute list[3];
  CUresult error =
      cuGraphAddKernelNode(place->node, place->graph, place->after, place->afterCount, &node);
  for (unsigned left = kernlinkAttributesOf(launch, true, list); !error && left > 0; --left)
    if ((error = cuGraphKernelNodeSetAttribute(*place->node, list[left - 1].id, &list[left - 1].value)))
      (void)cuGraphDestroyNode(*place->node);
  return error;
}

KERNLINK_ACTION(kernlinkUpdateAction) {
  const CUDA_KERNEL_NODE_PARAMS node = kernlinkNodeOf(handle, launch, arguments);
  return place->exec ? cuGraphExecKernelNodeSetParams(place->exec, *place->node, &node)
                     : cuGraphKernelNodeSetParams(*place->node, &node);
}

static inline CUresult kernlinkRaiseOn(CUdevice device, CUkernel handle, CUfunction_attribute what) {
  int most = 1, used = 0;
  CUresult error = CUDA_SUCCESS;
  if (what == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    error = cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    if (!error)
      error = cuKernelGetAttribute(&used, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle, device);
  }
  return error ? error : cuKernelSetAttribute(what, most - used, handle, device);
}

// On every device that has an image for it, so that no launch needs to ask for its stream's device.
static inline CUresult kernlinkRaise(CUkernel handle, CUfunction_attribute what) {
  CUresult result = CUDA_ERROR_INVALID_DEVICE;
  CUdevice device = 0;
  int count = 0;
  (void)cuDeviceGetCount(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (!cuDeviceGet(&device, ordinal) && !kernlinkRaiseOn(device, handle, what))
      result = CUDA_SUCCESS;
  return result;
}

static inline CUresult kernlinkAllowLargeShared(CUkernel handle) {
  return kernlinkRaise(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}
static inline CUresult kernlinkAllowLargeCluster(CUkernel handle) {
  return kernlinkRaise(handle, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
}
static inline uint64_t kernlinkDeviceBit(void) { return 1; }
static inline void kernlinkForgetError(void) {}
)";

constexpr llvm::StringLiteral kCudaPerform = R"(
// Shared memory past 48 KiB and clusters past 8 blocks must be allowed first, for each kernel and
// device. We allow all that the device has, so threads that do it at once cannot undo each other.
static inline void kernlinkAllowOnce(KernlinkError (*allow)(KernlinkHandle), KernlinkHandle handle,
                                     uint64_t *devices) {
  const uint64_t bit = kernlinkDeviceBit();
  if (!(__atomic_load_n(devices, __ATOMIC_ACQUIRE) & bit) && !allow(handle))
    (void)__atomic_fetch_or(devices, bit, __ATOMIC_RELEASE);
}

static inline bool kernlinkIsSame(dim3 a, dim3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static inline KernlinkError kernlinkPerform(KernlinkAction *action, const KernlinkFound *kernel,
                                            KernlinkLaunch *launch, void **arguments,
                                            const KernlinkPlace *place) {
  // As nvcc does, we launch a kernel that has __block_size__ with a block of 1, and no cluster.
  if (kernel->traits->bringsOwnShape) {
    if (kernlinkIsSame(launch->block, kernel->traits->needs.block))
      launch->block.x = launch->block.y = launch->block.z = 1;
    if (kernlinkIsSame(launch->cluster, kernel->traits->needs.cluster))
      launch->cluster.x = launch->cluster.y = launch->cluster.z = 0;
  }
  const dim3 cluster = kernlinkIsSet(launch->cluster) ? launch->cluster : kernel->traits->needs.cluster;
  const bool hasLargeCluster = cluster.x * cluster.y * cluster.z > 8;
  if (launch->sharedBytes + kernel->traits->staticSharedBytes > 48 * 1024)
    kernlinkAllowOnce(kernlinkAllowLargeShared, kernel->handle, &kernel->allowed[0]);
  if (hasLargeCluster)
    kernlinkAllowOnce(kernlinkAllowLargeCluster, kernel->handle, &kernel->allowed[1]);
  const KernlinkError error = action(kernel->handle, launch, arguments, place);
  if (!error)
    return error;

  // A reset of the device forgets what was allowed, and PTX may not show all its shared memory.
  bool isWorthRetrying = hasLargeCluster && !kernlinkAllowLargeCluster(kernel->handle);
  if (launch->sharedBytes > 0 && (isWorthRetrying || error == kernlinkInvalidValue))
    isWorthRetrying = !kernlinkAllowLargeShared(kernel->handle);
  if (!isWorthRetrying)
    return error;
  kernlinkForgetError();
  return action(kernel->handle, launch, arguments, place);
}
)";

constexpr llvm::StringLiteral kHipRuntimeLaunch = R"(
KERNLINK_ACTION(kernlinkLaunchAction) {
  if (!launch->cooperative)
    return kernlinkPlainAction(handle, launch, arguments, place);
  return hipLaunchCooperativeKernel(handle, launch->grid, launch->block, arguments,
                                    (unsigned)launch->sharedBytes, launch->stream);
}
)";

constexpr llvm::StringLiteral kHipModuleLaunch = R"(
// HIP 5.2 has no per-thread twin of the module calls.
static inline hipStream_t kernlinkStreamOf(const KernlinkLaunch *launch) {
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
  if (!launch->stream)
    return hipStreamPerThread;
#endif
  return launch->stream;
}

KERNLINK_ACTION(kernlinkPlainAction) {
  return hipModuleLaunchKernel(handle, launch->grid.x, launch->grid.y, launch->grid.z,
                               launch->block.x, launch->block.y, launch->block.z,
                               (unsigned)launch->sharedBytes, kernlinkStreamOf(launch), arguments,
                               KERNLINK_NULL);
}

KERNLINK_ACTION(kernlinkLaunchAction) {
  if (!launch->cooperative)
    return kernlinkPlainAction(handle, launch, arguments, place);
#if HIP_VERSION >= 50500000
  return hipModuleLaunchCooperativeKernel(handle, launch->grid.x, launch->grid.y, launch->grid.z,
                                          launch->block.x, launch->block.y, launch->block.z,
                                          (unsigned)launch->sharedBytes, kernlinkStreamOf(launch),
                                          arguments);
#else
  return hipErrorNotSupported;
#endif
}
)";

// What HIP does with a local pointer is in CLR's platform/kernel.cpp and rocm/rocvirtual.cpp.
constexpr llvm::StringLiteral kHipPerform = R"(
KERNLINK_ACTION(kernlinkAddAction) {
  const struct hipKernelNodeParams node = kernlinkNodeOf(handle, launch, arguments);
  if (launch->cooperative)
    return hipErrorNotSupported;
  return hipGraphAddKernelNode(place->node, place->graph, place->after, place->afterCount, &node);
}

static inline KernlinkError kernlinkPerform(KernlinkAction *action, const KernlinkFound *kernel,
                                            KernlinkLaunch *launch, void **arguments,
                                            const KernlinkPlace *place) {
  const KernlinkTraits *const traits = kernel->traits;
  const dim3 block = traits->needs.block;
  // HIP itself does not hold a launch to the block that the kernel was compiled for.
  if (kernlinkIsSet(block) &&
      (block.x != launch->block.x || block.y != launch->block.y || block.z != launch->block.z))
    return hipErrorInvalidConfiguration;
  // HIP gives each local pointer 4 bytes, whatever its argument says, and puts the launch's shared
  // memory after the last. So only one can have more.
  if (kernlinkIsSet(launch->cluster) || traits->localPointers > 1)
    return hipErrorNotSupported;
  if (traits->localPointers == 1)
    launch->sharedBytes += *(const uint32_t *)arguments[traits->localPointerIndex];
  if (launch->sharedBytes > UINT32_MAX)
    return hipErrorInvalidValue;
  return action(kernel->handle, launch, arguments, place);
}
)";

} // namespace

Backend backendFor(const Interface &interface) {
  const std::string launch = forVendor(kRuntimeLaunch, interface.vendor);
  const std::string nodes = forVendor(kRuntimeNodes, interface.vendor);
  const llvm::StringRef space = interface.isDriver() ? "kernlink_driver" : "kernlink_runtime";
  if (interface.isHip())
    return {space,
            "hipError_t",
            "hipErrorInvalidValue",
            interface.isDriver() ? "hipFunction_t" : "const void *",
            "hipGraph_t",
            "hipGraphNode_t",
            "hipGraphExec_t",
            (interface.isDriver() ? kHipModuleLaunch.str() : launch + kHipRuntimeLaunch.str()) +
                nodes + kHipPerform.str()};
  if (interface.isDriver())
    return {space,
            "CUresult",
            "CUDA_ERROR_INVALID_VALUE",
            "CUkernel",
            "CUgraph",
            "CUgraphNode",
            "CUgraphExec",
            (kCudaDriverCalls + kCudaPerform).str()};
  return {space,
          "cudaError_t",
          "cudaErrorInvalidValue",
          "const void *",
          "cudaGraph_t",
          "cudaGraphNode_t",
          "cudaGraphExec_t",
          launch + nodes + kCudaRuntimeCalls.str() + kCudaPerform.str()};
}

} // namespace kernlink::bind
