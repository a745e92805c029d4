// All that differs between Clang 17 and 22. A vendor's Clang is cut between two releases, so this
// asks for a feature where C++ allows that, and not for a version number.
#pragma once

#include "formats/signatures.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#if __has_include(<clang/Options/Options.h>)
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

#if CLANG_VERSION_MAJOR < 19
#include <llvm/Passes/PassPlugin.h>

#include <dlfcn.h>
#endif

namespace kernlink::plugin {

#if __has_include(<clang/Options/Options.h>)
namespace driver = clang;
#else
namespace driver = clang::driver;
#endif

/// Reads the arguments as the usual driver does, and not as clang-cl or -cc1.
inline llvm::opt::InputArgList parseDriverArguments(llvm::ArrayRef<const char *> words) {
  using namespace driver::options;
  unsigned index = 0;
  unsigned count = 0;
#if CLANG_VERSION_MAJOR >= 18
  return driver::getDriverOptTable().ParseArgs(words, index, count,
                                               llvm::opt::Visibility(ClangOption));
#else
  return driver::getDriverOptTable().ParseArgs(words, index, count, 0,
                                               NoDriverOption | CLOption | DXCOption | CLDXCOption);
#endif
}

/// Has `callback` run between code generation and optimization, even where no pass is to run.
#if CLANG_VERSION_MAJOR >= 19
inline void callBeforeOptimizing(clang::CodeGenOptions &options, std::function<void()> callback) {
  options.PassBuilderCallbacks.emplace_back([call = std::move(callback)](auto &) { call(); });
}
#else
// These offer that moment only to a pass plugin, so the library is one of those too.
inline std::function<void()> beforeOptimizing;

inline void callBeforeOptimizing(clang::CodeGenOptions &options, std::function<void()> callback) {
  beforeOptimizing = std::move(callback);
  Dl_info self{};
  dladdr(&beforeOptimizing, &self);
  options.PassPlugins.emplace_back(self.dli_fname);
}

extern "C" [[gnu::used, gnu::weak, gnu::visibility("default")]] llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "kernlink", "", [](llvm::PassBuilder &) { beforeOptimizing(); }};
}
#endif

/// Before LLVM 21, CUDA and HIP each had a section of their own.
inline bool holdsOffloadEntries(llvm::StringRef section) {
  return section == kOffloadTableSection || section == kCudaTableSection ||
         section == kHipTableSection;
}

/// Which field of an offload entry is the handle. The name is the next.
///   since LLVM 20  { reserved, version, kind, flags, handle, name, size, data, aux }
///   before         { handle, name, size, flags, data }
inline unsigned handleFieldAmong(unsigned fieldCount) { return fieldCount > 5 ? 4 : 0; }

bool usesClangIr(const auto &frontendOptions) {
  if constexpr (requires { frontendOptions.UseClangIRPipeline; })
    return frontendOptions.UseClangIRPipeline;
  else
    return false;
}

uint64_t bitWidthOf(const auto &field) {
  if constexpr (requires { field.getBitWidthValue(); })
    return field.getBitWidthValue();
  else
    return field.getBitWidthValue(field.getASTContext());
}

/// The value and type of a template argument such as a floating-point number.
std::optional<std::pair<const clang::APValue *, clang::QualType>>
structuralValueOf(const auto &argument) {
  if constexpr (requires { argument.getAsStructuralValue(); })
    if (argument.getKind() == argument.StructuralValue)
      return std::pair(&argument.getAsStructuralValue(), argument.getStructuralValueType());
  return std::nullopt;
}

/// The implicit __host__ __device__ functions that device code uses. Null if Clang keeps no list.
auto *deviceUsedFunctionsOf(auto &context) {
  if constexpr (requires { context.CUDAImplicitHostDeviceFunUsedByDevice; })
    return &context.CUDAImplicitHostDeviceFunUsedByDevice;
  else
    return static_cast<llvm::DenseSet<const clang::FunctionDecl *> *>(nullptr);
}

// Most releases keep these two lists private, but an explicit instantiation may name any member.
using DependencyCollectors = std::vector<std::shared_ptr<clang::DependencyCollector>>;
using Consumers = std::vector<std::unique_ptr<clang::ASTConsumer>>;

DependencyCollectors &dependencyCollectorsOf(clang::CompilerInstance &compiler);
Consumers &consumersOf(clang::MultiplexConsumer &all);

template <auto collectors, auto consumers> struct PrivateLists {
  friend DependencyCollectors &dependencyCollectorsOf(clang::CompilerInstance &compiler) {
    return compiler.*collectors;
  }
  friend Consumers &consumersOf(clang::MultiplexConsumer &all) { return all.*consumers; }
};
template struct PrivateLists<&clang::CompilerInstance::DependencyCollectors,
                             &clang::MultiplexConsumer::Consumers>;

} // namespace kernlink::plugin
