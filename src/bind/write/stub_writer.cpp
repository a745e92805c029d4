#include "bind/write/stub_writer.h"

#include "bind/cpp_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

constexpr llvm::StringLiteral kCudaLaunchPending = R"(
extern "C" cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                                  void *stream);

// Finishes the launch whose <<<>>> the caller has just given to the runtime. If there is none, the
// linker has given us the call of a host function that has the kernel's name.
static void launchPending(size_t index, const char *name, const void **arguments) {
  dim3 grid, block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  if (__cudaPopCallConfiguration(&grid, &block, &sharedBytes, &stream) != cudaSuccess) {
    std::fprintf(stderr,
                 "kernlink: %s was called without <<<>>>, but the symbol is a bound kernel's. To "
                 "call a host function of that name, bind with --no-stubs.\n",
                 name);
    std::abort();
  }
  (void)kernlinkLaunchPlain(kernlinkFind, index, grid, block, sharedBytes, stream, arguments);
}
)";

constexpr llvm::StringLiteral kHipLaunchPending = R"(
// Finishes the launch whose <<<>>> the caller has just given to the runtime.
static void launchPending(size_t index, const void **arguments) {
  dim3 grid, block;
  size_t sharedBytes = 0;
  hipStream_t stream = nullptr;
  if (__hipPopCallConfiguration(&grid, &block, &sharedBytes, &stream) == hipSuccess)
    (void)hipLaunchKernel(kernlinkHandleOf(index), grid, block, const_cast<void **>(arguments),
                          sharedBytes, stream);
}
)";

constexpr llvm::StringLiteral kFindNamesake = R"(
// The function of a later library whose symbol an extern "C" kernel has taken, if there is one.
#pragma weak dlsym
static void *findNamesake(const char *name) {
  void *(*const volatile find)(void *, const char *) = dlsym;
  // A tail call would make dlsym start from our caller's library.
  void *const volatile found = find ? find(RTLD_NEXT, name) : nullptr;
  return found;
}
)";

// A host function's parameters are not known, so only assembly can hand them on.
constexpr llvm::StringLiteral kCudaRouter = R"(
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                                cudaStream_t stream);

struct Route {
  void *onlyTarget; // The stub, once it is known that no library has a namesake.
  void *namesake;
  void *stub;
  const char *name;
};

// A call goes to the stub if it follows a <<<>>>, and otherwise to the library's function.
__attribute__((used, visibility("hidden"))) void *chooseTarget(Route *route) __asm__("@_choose");
void *chooseTarget(Route *route) {
  void *namesake = __atomic_load_n(&route->namesake, __ATOMIC_RELAXED);
  if (!namesake && !(namesake = findNamesake(route->name))) {
    __atomic_store_n(&route->onlyTarget, route->stub, __ATOMIC_RELAXED);
    return route->stub;
  }
  __atomic_store_n(&route->namesake, namesake, __ATOMIC_RELAXED);

  dim3 grid, block;
  size_t sharedBytes = 0;
  cudaStream_t stream = nullptr;
  const int oldErrno = errno;
  const cudaError_t oldError = cudaPeekAtLastError();
  const bool isLaunch = !__cudaPopCallConfiguration(&grid, &block, &sharedBytes, &stream);
  if (isLaunch)
    __cudaPushCallConfiguration(grid, block, sharedBytes, stream);
  else if (!oldError)
    (void)cudaGetLastError(); // Asking has left an error behind.
  errno = oldErrno;
  return isLaunch ? route->stub : namesake;
}

// Takes a Route in r11, and jumps to its target with the caller's arguments as they were.
__attribute__((naked, used, visibility("hidden"))) void follow() __asm__("@_follow");
void follow() {
  __asm__("cmpq $0, (%r11)\n je 1f\n jmp *(%r11)\n"
          "1: sub $184, %rsp\n .set .Lkernlink_at, 0\n"
          ".irp r, rdi, rsi, rdx, rcx, r8, r9, rax\n"
          " mov %\\r, .Lkernlink_at(%rsp)\n .set .Lkernlink_at, .Lkernlink_at + 8\n .endr\n"
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\n, 56 + 16 * \\n(%rsp)\n .endr\n"
          "mov %r11, %rdi\n call @_choose\n mov %rax, %r11\n"
          ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups 56 + 16 * \\n(%rsp), %xmm\\n\n .endr\n"
          ".irp r, rdi, rsi, rdx, rcx, r8, r9, rax\n pop %\\r\n .endr\n"
          "add $128, %rsp\n jmp *%r11");
}
)";

constexpr llvm::StringLiteral kCudaEntry = R"(#ifdef __x86_64__
__attribute__((used, visibility("hidden"))) Route route{0} __asm__("@_route{0}") = {{
    nullptr, nullptr, (void *)body{0}, "{1}"};
__attribute__((naked)) void stub{0}() noexcept __asm__("{2}");
void stub{0}() noexcept {{ __asm__("lea @_route{0}(%rip), %r11\n jmp @_follow"); }
#else
decltype(body{0}) stub{0} __asm__("{2}") __attribute__((alias("@_body{0}")));
#endif
)";

constexpr llvm::StringLiteral kHipWarning = R"(
// An extern "C" kernel's handle is data, so a call that it has taken from a library would crash.
__attribute__((constructor)) static void warnOfNamesakes() {{
  const char *const names[] = {{{0}};
  for (const char *name : names)
    if (findNamesake(name))
      std::fprintf(stderr,
                   "kernlink: the bound kernel %s hides a library's symbol, and calling that would "
                   "crash. Bind with --no-stubs.\n",
                   name);
}
)";

constexpr llvm::StringLiteral kHipVectorsForClang = R"(
// A stub must take HIP's vector types in the registers that a HIP compiler puts them in. To plain
// Clang, HIP's headers would show other members, and so other registers.
#if defined(__clang__) && !defined(__HIP__)
#include <hip/amd_detail/host_defines.h>
#pragma push_macro("__HIP_CLANG_ONLY__")
#undef __HIP_CLANG_ONLY__
#define __HIP_CLANG_ONLY__ 1
#include <hip/amd_detail/amd_hip_vector_types.h>
#pragma pop_macro("__HIP_CLANG_ONLY__")
#endif

)";

constexpr llvm::StringLiteral kHipVectorsForGcc = R"(
// Where HIP's float1 and double1 hold a one-lane vector, Clang passes the first as an integer and
// the second in memory. GCC sees an array there, so it is given stand-ins.
template <class T, class = void> struct AsClangPasses {
  using type = T;
};
#ifndef __clang__
template <class T>
struct AsClangPasses<HIP_vector_type<T, 1>,
                     std::enable_if_t<std::is_floating_point_v<T>,
                                      std::void_t<decltype(HIP_vector_type<T, 1>::data)>>> {
  struct __attribute__((packed)) Misaligned {
    char first;
    int middle;
    char last[3];
  };
  using type = std::conditional_t<sizeof(T) == 4, std::uint32_t, Misaligned>;
};
#endif
)";

bool hasStub(const BoundKernel &kernel) { return !kernel.stubSymbol.empty(); }

/// Any library may have a function of an unmangled name, and with any parameters.
bool mayHaveNamesake(const BoundKernel &kernel) {
  return !kernel.ownSymbol.empty() && !kernel.symbol.parameters;
}

bool hasHipClassStubs(const Interface &interface) {
  return interface.isHip() && llvm::any_of(interface.kernels, [](const BoundKernel &kernel) {
           return hasStub(kernel) &&
                  llvm::any_of(kernel.parameters, std::mem_fn(&BoundParameter::isClass));
         });
}

class StubWriter {
public:
  StubWriter(const Interface &interface, llvm::StringRef privatePrefix)
      : interface(interface), privatePrefix(privatePrefix) {}

  std::string write() {
    std::vector<std::string> plainNames;
    for (const BoundKernel &kernel : interface.kernels)
      if (mayHaveNamesake(kernel))
        plainNames.push_back('"' + escaped(kernel.ownSymbol) + '"');

    text = interface.isHip() ? kHipLaunchPending : kCudaLaunchPending;
    if (hasHipClassStubs(interface))
      text += kHipVectorsForGcc;
    if (!plainNames.empty() && interface.isHip())
      text += kFindNamesake.str() + format(kHipWarning.data(), llvm::join(plainNames, ",\n      "));
    else if (!plainNames.empty())
      text += "\n#ifdef __x86_64__" + kFindNamesake.str() + withPrefix(kCudaRouter) + "#endif\n";
    for (const auto &[index, kernel] : llvm::enumerate(interface.kernels))
      if (hasStub(kernel))
        interface.isHip() ? writeForHip(kernel, index) : writeForCuda(kernel, index);
    return std::move(text);
  }

private:
  /// Assembly knows no namespaces, so "@" stands for a prefix that is this module's own.
  std::string withPrefix(llvm::StringRef fixed) const {
    return llvm::join(llvm::to_vector(llvm::split(fixed, '@')), privatePrefix);
  }

  static const char *weakness(const BoundKernel &kernel) {
    return kernel.symbol.isInstantiated() ? " __attribute__((weak))" : "";
  }

  /// `label` follows the declaration, and `leading` are launchPending's first arguments.
  void writeFunction(const BoundKernel &kernel, const std::string &name, const std::string &label,
                     const std::string &leading) {
    std::vector<std::string> parameters;
    std::string addresses;
    for (const auto &[at, parameter] : llvm::enumerate(kernel.parameters)) {
      const std::string type = interface.isHip() && parameter.isClass
                                   ? "AsClangPasses<" + parameter.stubType + ">::type"
                                   : parameter.stubType;
      parameters.push_back(declarator(type, format("a{0}", at + 1)));
      addresses += format(parameter.isClass ? "__builtin_addressof(a{0}), " : "&a{0}, ", at + 1);
    }
    text += format("\nvoid {0}({1}) {2};\n"
                   "void {0}({1}) {{\n"
                   "  const void *arguments[] = {{{3}nullptr};\n"
                   "  launchPending({4}, arguments);\n"
                   "}\n",
                   name, llvm::join(parameters, ", "), label, addresses, leading);
  }

  static std::string labelOf(const BoundKernel &kernel) {
    return format("__asm__(\"{0}\"){1}", escaped(kernel.stubSymbol), weakness(kernel));
  }

  void writeForHip(const BoundKernel &kernel, size_t index) {
    writeFunction(kernel, format("stub{0}", index), labelOf(kernel), std::to_string(index));
    if (!kernel.ownSymbol.empty())
      text += format("extern decltype(stub{0}) *const handle{0} __asm__(\"{1}\"){2};\n"
                     "decltype(stub{0}) *const handle{0} = stub{0};\n",
                     index, escaped(kernel.ownSymbol), weakness(kernel));
  }

  void writeForCuda(const BoundKernel &kernel, size_t index) {
    const std::string leading = format("{0}, \"{1}\"", index, escaped(kernel.deviceName));
    if (mayHaveNamesake(kernel)) {
      writeFunction(kernel, format("body{0}", index),
                    format("__asm__(\"{0}_body{1}\") __attribute__((visibility(\"hidden\")))",
                           privatePrefix, index),
                    leading);
      text += format(withPrefix(kCudaEntry).c_str(), index, escaped(kernel.ownSymbol),
                     escaped(kernel.stubSymbol));
    } else {
      writeFunction(kernel, format("stub{0}", index), labelOf(kernel), leading);
    }
    if (!kernel.ownSymbol.empty())
      text +=
          format("decltype(stub{0}) nvccStub{0} __asm__(\"{1}\") "
                 "__attribute__((alias(\"{2}\"))){3};\n",
                 index, escaped(kernel.ownSymbol), escaped(kernel.stubSymbol), weakness(kernel));
  }

  const Interface &interface;
  llvm::StringRef privatePrefix;
  std::string text;
};

} // namespace

std::string stubPreamble(const Interface &interface) {
  return hasHipClassStubs(interface) ? kHipVectorsForClang.str() : "";
}

std::string stubIncludes(const Interface &interface) {
  if (llvm::none_of(interface.kernels, hasStub))
    return "";
  return "#include <dlfcn.h>\n#include <cerrno>\n#include <cstdio>\n#include <cstdlib>\n";
}

std::string writeStubs(const Interface &interface, llvm::StringRef privatePrefix) {
  return llvm::any_of(interface.kernels, hasStub) ? StubWriter(interface, privatePrefix).write()
                                                  : "";
}

std::string handleOfStub(const Interface &interface, size_t index) {
  const BoundKernel &kernel = interface.kernels[index];
  if ((interface.isHip() ? kernel.ownSymbol : kernel.stubSymbol).empty())
    return "";
  return format(interface.isHip() ? "&handle{0}" : "(const void *)stub{0}", index);
}

} // namespace kernlink::bind
