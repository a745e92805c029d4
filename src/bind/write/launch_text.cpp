#include "bind/write/launch_text.h"

#include "bind/cpp_text.h"
#include "bind/write/backend.h"
#include "bind/write/runtime_text.h"
#include "support/error.h"

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kTypes = R"(
#ifndef KERNLINK_LAUNCH_1
#define KERNLINK_LAUNCH_1
#ifdef __cplusplus
#define KERNLINK_NULL nullptr
#define KERNLINK_DEFAULT(...) = __VA_ARGS__
#else
#define KERNLINK_NULL NULL
#define KERNLINK_DEFAULT(...)
#endif

/// What a kernel was compiled for. Each number is 0 where the image does not say.
typedef struct KernlinkNeeds {
  dim3 block;
  dim3 cluster;
  unsigned maxThreads; ///< In a block.
} KernlinkNeeds;

/// How to launch. A block or cluster that is left all 0 is the one that the kernel requires.
typedef struct KernlinkLaunch {
  dim3 grid;
  dim3 block KERNLINK_DEFAULT({0, 0, 0});
  size_t sharedBytes KERNLINK_DEFAULT(0);
  gpuStream_t stream KERNLINK_DEFAULT(nullptr);
  dim3 cluster KERNLINK_DEFAULT({0, 0, 0});
  bool cooperative KERNLINK_DEFAULT(false); ///< All blocks run at once, and may synchronize.
  bool dependent KERNLINK_DEFAULT(false);   ///< May start before the stream's last kernel ends.
} KernlinkLaunch;
#endif
)";

constexpr llvm::StringLiteral kOpening = R"(
typedef {0} KernlinkError;
typedef {1};
typedef {2} KernlinkGraph;
typedef {3} KernlinkNode;
typedef {4} KernlinkGraphExec;
__attribute__((unused)) static const KernlinkError kernlinkInvalidValue = {5};
)";

constexpr llvm::StringLiteral kDeclarations = R"(
typedef struct KernlinkTraits {
  KernlinkNeeds needs;
  unsigned staticSharedBytes, localPointers, localPointerIndex;
  bool bringsOwnShape;
} KernlinkTraits;

typedef struct KernlinkFound {
  KernlinkHandle handle;
  const KernlinkTraits *traits;
  uint64_t *allowed; // The devices on which it may use large shared memory, and large clusters.
} KernlinkFound;
typedef KernlinkError KernlinkFind(size_t index, KernlinkFound *found);

// Where a node is, or is to go.
typedef struct KernlinkPlace {
  KernlinkNode *node;
  KernlinkGraph graph;
  const KernlinkNode *after;
  size_t afterCount;
  KernlinkGraphExec exec;
} KernlinkPlace;

// An action is a launch without or with attributes, or the adding or updating of a node.
typedef KernlinkError KernlinkAction(KernlinkHandle, const KernlinkLaunch *, void **,
                                     const KernlinkPlace *);
#define KERNLINK_UNUSED __attribute__((unused))
#define KERNLINK_ACTION(name) static inline KernlinkError name(KernlinkHandle handle, const KernlinkLaunch *launch, void **arguments, const KernlinkPlace *place KERNLINK_UNUSED)

static inline bool kernlinkIsSet(dim3 shape) { return shape.x || shape.y || shape.z; }
)";

constexpr llvm::StringLiteral kEntries = R"(
// Most calls take 32 bits, and a size that has lost its top must not pass for a small one.
static inline size_t kernlinkClamped(size_t bytes) { return bytes > UINT32_MAX ? UINT32_MAX : bytes; }

static inline KernlinkError kernlinkRun(KernlinkAction *action, KernlinkFind *find, size_t index,
                                        KernlinkLaunch launch, const void **arguments,
                                        const KernlinkPlace *place) {
  KernlinkFound kernel;
  const KernlinkError error = find(index, &kernel);
  if (error)
    return error;
  if (!kernlinkIsSet(launch.block))
    launch.block = kernel.traits->needs.block;
  if (!kernlinkIsSet(launch.cluster))
    launch.cluster = kernel.traits->needs.cluster;
  launch.sharedBytes = kernlinkClamped(launch.sharedBytes);
  return kernlinkPerform(action, &kernel, &launch, (void **)(uintptr_t)arguments, place);
}

KERNLINK_UNUSED static inline KernlinkError
kernlinkLaunchPlain(KernlinkFind *find, size_t index, dim3 grid, dim3 block, size_t sharedBytes,
                    gpuStream_t stream, const void **arguments) {
  KernlinkFound kernel;
  KernlinkLaunch launch = {grid, block, kernlinkClamped(sharedBytes), stream, {0, 0, 0}, false, false};
  const KernlinkError error = find(index, &kernel);
  return error ? error
               : kernlinkPerform(kernlinkPlainAction, &kernel, &launch, (void **)(uintptr_t)arguments,
                                 KERNLINK_NULL);
}

KERNLINK_UNUSED static inline KernlinkError
kernlinkLaunch(KernlinkFind *find, size_t index, const KernlinkLaunch *launch,
               const void **arguments) {
  return kernlinkRun(kernlinkLaunchAction, find, index, *launch, arguments, KERNLINK_NULL);
}

KERNLINK_UNUSED static inline KernlinkError
kernlinkAddNode(KernlinkFind *find, size_t index, KernlinkNode *node, KernlinkGraph graph,
                const KernlinkNode *after, size_t afterCount, const KernlinkLaunch *launch,
                const void **arguments) {
  const KernlinkPlace place = {node, graph, after, afterCount, KERNLINK_NULL};
  return kernlinkRun(kernlinkAddAction, find, index, *launch, arguments, &place);
}

KERNLINK_UNUSED static inline KernlinkError
kernlinkUpdateNode(KernlinkFind *find, size_t index, KernlinkGraphExec exec, KernlinkNode node,
                   const KernlinkLaunch *launch, const void **arguments) {
  const KernlinkPlace place = {&node, KERNLINK_NULL, KERNLINK_NULL, 0, exec};
  return kernlinkRun(kernlinkUpdateAction, find, index, *launch, arguments, &place);
}

KERNLINK_UNUSED static inline KernlinkError
kernlinkGetHandle(KernlinkFind *find, size_t index, KernlinkHandle *handle) {
  KernlinkFound kernel;
  const KernlinkError error = find(index, &kernel);
  *handle = error ? KERNLINK_NULL : kernel.handle;
  return error;
}
)";

} // namespace

std::string launchTypes(const Interface &interface) { return forVendor(kTypes, interface.vendor); }

std::string launchCode(const Interface &interface) {
  const Backend backend = backendFor(interface);
  return format(kOpening.data(), backend.error, declarator(backend.handle, "KernlinkHandle"),
                backend.graph, backend.node, backend.graphExec, backend.invalidValue) +
         kDeclarations.str() + backend.calls + forVendor(kEntries, interface.vendor);
}

std::string needsOf(const BoundKernel &kernel) {
  const auto braced = [](const model::Shape &shape) {
    return format("{{{0}, {1}, {2}}", shape[0], shape[1], shape[2]);
  };
  return format("{{{0}, {1}, {2}}", braced(kernel.bounds.block), braced(kernel.bounds.cluster),
                kernel.bounds.maxThreads);
}

} // namespace kernlink::bind
