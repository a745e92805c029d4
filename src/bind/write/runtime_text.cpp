#include "bind/write/runtime_text.h"

#include "bind/write/backend.h"
#include "bind/write/launch_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kHipIncludes = R"(#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#ifdef __HIP__
#include <hip/hip_runtime.h>
#else
#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#ifndef __managed__
#define __managed__
#endif
#endif
)";

constexpr llvm::StringLiteral kCommonSupport = R"(
// The runtime defines these for a GPU compiler only, but a kernel's declaration may use them.
#if !defined(__CUDACC__) && !defined(__HIP__)
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#ifndef __cluster_dims__
#define __cluster_dims__(...)
#endif
#endif

// What KERNLINK_KIND says of a type. A class may hold anything, so it counts as all three.
#define KERNLINK_POINTER 1
#define KERNLINK_INTEGER 2
#define KERNLINK_FLOAT 4
)";

constexpr llvm::StringLiteral kCSupport = R"(
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef __cplusplus
// The compilers' classes: 5 is a pointer, 8 a real number, and those past it are no scalars.
#define KERNLINK_KIND_IN(class) ((class) == 5 ? KERNLINK_POINTER : (class) == 8 ? KERNLINK_FLOAT : (class) > 8 ? 7 : KERNLINK_INTEGER)
#define KERNLINK_KIND(type) KERNLINK_KIND_IN(__builtin_classify_type(*(type *)0))
#endif
)";

// Nothing here has a static local or is an inline variable: GCC would make it a unique symbol,
// and a library with one of those cannot be unloaded.
constexpr llvm::StringLiteral kCppSupport = R"(
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifndef KERNLINK_SUPPORT
#define KERNLINK_SUPPORT
namespace kernlink_support {
#ifdef GPU_API_PER_THREAD_DEFAULT_STREAM
inline namespace gpu_per_thread {
#else
inline namespace gpu_legacy {
#endif

/// A __device__ or __constant__ variable.
template <class T> struct Variable {
  /// What gpuMemcpyToSymbol and its kin take.
  const void *symbol() const { return find(index); }
  gpuError_t read(T &value) const {
    return gpuMemcpyFromSymbol(__builtin_addressof(value), symbol(), sizeof(T), 0,
                               gpuMemcpyDeviceToHost);
  }
  gpuError_t write(const T &value) const {
    return gpuMemcpyToSymbol(symbol(), __builtin_addressof(value), sizeof(T), 0,
                             gpuMemcpyHostToDevice);
  }
  /// Its address on the current device; for an array, that of the first element.
  gpuError_t address(std::remove_extent_t<T> *&pointer) const {
    void *found = nullptr;
    const gpuError_t error = gpuGetSymbolAddress(&found, symbol());
    pointer = static_cast<std::remove_extent_t<T> *>(found);
    return error;
  }

  void *(*find)(std::size_t);
  std::size_t index;
};

/// A __managed__ variable.
template <class T> struct Managed {
  /// Valid on host and device; for an array, the first element. Null if the runtime cannot start.
  std::remove_extent_t<T> *get() const {
    return static_cast<std::remove_extent_t<T> *>(find(index));
  }

  void *(*find)(std::size_t);
  std::size_t index;
};

/// A variable that no header declares: `counter.as<int>().write(0)`.
template <template <class> class Access, std::size_t Size> struct Untyped {
  template <class T> constexpr Access<T> as() const {
    static_assert(sizeof(T) == Size, "this type's size differs from the variable's in the image");
    return {find, index};
  }

  void *(*find)(std::size_t);
  std::size_t index;
};

/// A parameter of unknown type. It takes any plain value of the right size.
template <std::size_t Size> struct Bytes {
  template <class T,
            std::enable_if_t<sizeof(T) == Size && std::is_trivially_copyable_v<T>, int> = 0>
  Bytes(const T &value) {
    __builtin_memcpy(bytes, __builtin_addressof(value), Size);
  }
  unsigned char bytes[Size ? Size : 1];
};

/// A 64-bit parameter that may be either.
struct PointerOrInteger {
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  PointerOrInteger(T number) : bits(static_cast<std::uint64_t>(number)) {}
  template <class T> PointerOrInteger(T *pointer) : bits(reinterpret_cast<std::uintptr_t>(pointer)) {}
  PointerOrInteger(std::nullptr_t) : bits(0) {}
  std::uint64_t bits;
};

/// Picks among the handles of overloads: `scale_handle(Parameters<float *, int>())`.
template <class... Types> struct Parameters {
  static constexpr std::size_t count = sizeof...(Types);
};

// The rest serves the generated code.

template <class T> using Type = T;
template <bool Condition> using If = std::enable_if_t<Condition> *;

template <class T>
using Passed = std::conditional_t<std::is_reference_v<T>, std::remove_reference_t<T> *, T>;
template <class... Types> Parameters<Passed<Types>...> parametersOf(void (*)(Types...));
#define KERNLINK_PARAMETERS(...) decltype(kernlink_support::parametersOf(__VA_ARGS__))

template <class List, std::size_t Index> struct Select {
  using type = struct MissingParameter {};
};
template <class First, class... Rest> struct Select<Parameters<First, Rest...>, 0> {
  using type = First;
};
template <class First, class... Rest, std::size_t Index>
struct Select<Parameters<First, Rest...>, Index> : Select<Parameters<Rest...>, Index - 1> {};
template <class List, std::size_t Index> using Parameter = typename Select<List, Index>::type;

/// Gives `extern T table[];` its length from the image.
template <class T, std::size_t Size> struct Complete {
  using type = T;
};
template <class T, std::size_t Size> struct Complete<T[], Size> {
  using type = T[Size < sizeof(T) ? 1 : Size / sizeof(T)];
};
template <class T, std::size_t Size> using Stored = std::remove_cv_t<typename Complete<T, Size>::type>;

using Launch = ::KernlinkLaunch;
using Needs = ::KernlinkNeeds;

template <class T> constexpr int kindOf() {
  if (std::is_pointer_v<T> || std::is_null_pointer_v<T>)
    return KERNLINK_POINTER;
  if (std::is_integral_v<T> || std::is_enum_v<T>)
    return KERNLINK_INTEGER;
  return std::is_floating_point_v<T> ? KERNLINK_FLOAT : 7;
}
#define KERNLINK_KIND(...) kernlink_support::kindOf<__VA_ARGS__>()

} // inline namespace
} // namespace kernlink_support
#endif
)";

// The launch code is C as well, and so has C's casts.
constexpr llvm::StringLiteral kCppLaunchCode = R"(
#ifndef {0}_1
#define {0}_1
#ifndef __NVCC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif
namespace {1} {{
{2}{3}} // namespace {1}
#ifndef __NVCC__
#pragma GCC diagnostic pop
#endif
#endif
)";

constexpr llvm::StringLiteral kCppDriverVariables = R"(
/// The calls by index that a module's source defines.
struct Accessors {
  KernlinkError (*address)(size_t index, void **address);
  KernlinkError (*read)(size_t index, void *value);
  KernlinkError (*write)(size_t index, const void *value);
};

/// A __device__ or __constant__ variable, in the current context.
template <class T> struct Variable {
  KernlinkError read(T &value) const { return find.read(index, __builtin_addressof(value)); }
  KernlinkError write(const T &value) const { return find.write(index, __builtin_addressof(value)); }
  /// For an array, the address of the first element.
  KernlinkError address(std::remove_extent_t<T> *&pointer) const {
    void *found = nullptr;
    const KernlinkError error = find.address(index, &found);
    pointer = static_cast<std::remove_extent_t<T> *>(found);
    return error;
  }

  Accessors find;
  size_t index;
};

/// A __managed__ variable.
template <class T> struct Managed {
  /// Valid on host and device; for an array, the first element. Null if the image does not load.
  std::remove_extent_t<T> *get() const {
    void *found = nullptr;
    return find.address(index, &found) ? nullptr : static_cast<std::remove_extent_t<T> *>(found);
  }

  Accessors find;
  size_t index;
};

/// A variable that no header declares: `counter.as<int>().write(0)`.
template <template <class> class Access, size_t Size> struct Untyped {
  template <class T> constexpr Access<T> as() const {
    static_assert(sizeof(T) == Size, "this type's size differs from the variable's in the image");
    return {find, index};
  }

  Accessors find;
  size_t index;
};
)";

/// The driver API needs the runtime's header only for its types and macros, such as dim3.
std::string vendorIncludes(const Interface &interface) {
  if (interface.isHip())
    return kHipIncludes.str();
  return format("{0}#include <{1}>\n", interface.isDriver() ? "#include <cuda.h>\n" : "",
                interface.isC() ? "cuda_runtime_api.h" : "cuda_runtime.h");
}

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::to_vector(llvm::split(text, from)), to);
}

} // namespace

std::string forVendor(llvm::StringRef text, model::Vendor vendor) {
  const llvm::StringRef prefix = vendor == model::Vendor::Amd ? "hip" : "cuda";
  return replaced(replaced(text, "gpu", prefix), "GPU", prefix.upper());
}

std::string supportCode(const Interface &interface) {
  const std::string common = vendorIncludes(interface) + kCommonSupport.str();
  if (interface.isC())
    return common + kCSupport.str() + launchTypes(interface);
  const llvm::StringRef space = backendFor(interface).space;
  return common + launchTypes(interface) + forVendor(kCppSupport, interface.vendor) +
         format(kCppLaunchCode.data(), space.upper(), space, launchCode(interface),
                interface.isDriver() ? kCppDriverVariables : "");
}

} // namespace kernlink::bind
