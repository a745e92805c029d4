// Names come from the module and not from a mangler of our own, because Clang numbers unnamed
// types in the order in which it first mangles them.
#include "launcher/plugin/entities.h"

#include "launcher/plugin/copied_types.h"
#include "launcher/plugin/identity.h"
#include "launcher/plugin/layout.h"
#include "launcher/plugin/origin.h"
#include "launcher/plugin/registration.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace kernlink::plugin {
namespace {

/// A name in the device image, and what it stands for. Clang may not know that.
struct Symbol {
  llvm::StringRef name;
  const clang::Decl *decl;
  /// Its stub or its copy on the host.
  const llvm::GlobalValue *onHost = nullptr;
};

std::vector<Symbol> registeredSymbols(clang::CodeGenerator &generator) {
  std::vector<Symbol> symbols;
  for (const Registration &registration : registrationsOf(*generator.GetModule()))
    symbols.push_back({registration.deviceName,
                       generator.GetDeclForMangledName(registration.hostName),
                       generator.GetModule()->getNamedValue(registration.hostName)});
  return symbols;
}

std::vector<Symbol> definedSymbols(clang::CodeGenerator &generator,
                                   const DeviceVariables &variables) {
  const llvm::Module &module = *generator.GetModule();
  std::vector<Symbol> symbols;
  for (const llvm::GlobalObject &global : module.global_objects())
    if (!global.isDeclarationForLinker())
      symbols.push_back({global.getName(), generator.GetDeclForMangledName(global.getName())});
  for (const clang::VarDecl *variable : variables)
    if (const llvm::StringRef name = generator.GetMangledName(variable);
        !module.getNamedValue(name))
      symbols.push_back({name, variable});
  return symbols;
}

bool isKernel(const clang::Decl *decl) {
  return llvm::isa_and_nonnull<clang::FunctionDecl>(decl) && decl->hasAttr<clang::CUDAGlobalAttr>();
}

/// Holds the registrations that we found against what the host's module defines, so that a Clang
/// which registers in a way that we do not know cannot pass for one with nothing to register.
bool overlooksRegistration(clang::CodeGenerator &generator, llvm::ArrayRef<Symbol> registered) {
  llvm::DenseSet<const clang::Decl *> seen;
  for (const Symbol &symbol : registered)
    if (symbol.decl)
      seen.insert(symbol.decl->getCanonicalDecl());
  return llvm::any_of(generator.GetModule()->global_objects(), [&](const auto &global) {
    const clang::Decl *decl = generator.GetDeclForMangledName(global.getName());
    if (!decl || global.isDeclarationForLinker() || seen.contains(decl->getCanonicalDecl()))
      return false;
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(decl);
    return isKernel(decl) || (variable && isDeviceVariable(*variable) && !variable->isInline() &&
                              !variable->isStaticLocal());
  });
}

/// The variables of a device module that will still be there, for the host to find, once it is
/// optimized.
llvm::StringSet<> lastingVariables(const llvm::Module &module) {
  llvm::SmallVector<llvm::GlobalValue *> used;
  for (const bool isForCompiler : {false, true})
    llvm::collectUsedGlobalVariables(module, used, isForCompiler);
  llvm::StringSet<> names;
  for (const llvm::GlobalValue *global : used)
    if (!global->hasLocalLinkage())
      names.insert(global->getName());
  for (const llvm::GlobalVariable &global : module.globals())
    if (!global.isDiscardableIfUnused())
      names.insert(global.getName());
  return names;
}

bool isCalled(const llvm::Value &value) {
  return llvm::any_of(value.uses(), [](const llvm::Use &use) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call && call->isCallee(&use);
  });
}

/// The kernels and device variables that the module names but does not define.
std::vector<manifest::Entity> referencesOf(clang::CodeGenerator &generator, LayoutTable &layouts) {
  std::vector<manifest::Entity> references;
  for (const llvm::GlobalObject &global : generator.GetModule()->global_objects()) {
    const auto *decl = llvm::dyn_cast_or_null<clang::ValueDecl>(
        global.isDeclarationForLinker() ? generator.GetDeclForMangledName(global.getName())
                                        : nullptr);
    if (!decl)
      continue;
    manifest::Entity reference;
    reference.isKernel = isKernel(decl);
    if (reference.isKernel) {
      reference.isLaunched = isCalled(global);
      for (const clang::ParmVarDecl *parameter : decl->getAsFunction()->parameters())
        reference.values.push_back(layouts.memberFor(*parameter));
    } else if (llvm::isa<clang::VarDecl>(decl) && !decl->hasAttr<clang::CUDASharedAttr>() &&
               (decl->hasAttr<clang::CUDADeviceAttr>() ||
                decl->hasAttr<clang::CUDAConstantAttr>())) {
      reference.values.push_back(layouts.memberFor(*decl));
    } else {
      continue;
    }
    reference.hostSymbol = global.getName();
    reference.place = placeOf(decl->getASTContext().getSourceManager(), decl->getLocation());
    references.push_back(std::move(reference));
  }
  return references;
}

} // namespace

manifest::Manifest describeModule(clang::CompilerInstance &compiler,
                                  clang::CodeGenerator &generator,
                                  const DeviceVariables &variables) {
  const clang::ASTContext &context = compiler.getASTContext();
  const clang::SourceManager &sources = compiler.getSourceManager();
  const llvm::Module &module = *generator.GetModule();
  const bool isDevice = compiler.getLangOpts().CUDAIsDevice;
  LayoutTable layouts(context);
  manifest::Manifest result;

  const std::vector<Symbol> symbols =
      isDevice ? definedSymbols(generator, variables) : registeredSymbols(generator);
  const llvm::StringSet<> lasting = isDevice ? lastingVariables(module) : llvm::StringSet<>();
  result.isIncomplete = !isDevice && overlooksRegistration(generator, symbols);
  for (const Symbol &symbol : symbols) {
    const clang::Decl *decl = symbol.decl;
    manifest::Entity entity;
    if (isKernel(decl)) {
      const auto *kernel = llvm::cast<clang::FunctionDecl>(decl);
      entity.isKernel = entity.isUsedByHost = true;
      entity.instantiation = placeOf(sources, kernel->getPointOfInstantiation());
      for (const clang::ParmVarDecl *parameter : kernel->parameters())
        entity.values.push_back(layouts.memberFor(*parameter));
    } else if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(decl);
               variable && isDeviceVariable(*variable->getMostRecentDecl())) {
      decl = variable = variable->getDefinition() ? variable->getDefinition() : variable;
      // What the host registers must be there, used or not. In relocatable code, though, an
      // internal variable has a name that can be exported only if the host uses it.
      entity.isUsedByHost = isDevice ? lasting.contains(symbol.name)
                                     : context.CUDADeviceVarODRUsedByHost.contains(variable) ||
                                           variable->isExternallyVisible() ||
                                           !compiler.getLangOpts().GPURelocatableDeviceCode;
      entity.instantiation = placeOf(sources, variable->getPointOfInstantiation());
      entity.values.push_back(layouts.memberFor(*variable));
    } else {
      result.isIncomplete |= !decl && !isDevice;
      continue;
    }
    entity.symbol = symbol.name;
    entity.isInternal = !llvm::cast<clang::ValueDecl>(decl)->isExternallyVisible();
    if (symbol.onHost && !symbol.onHost->hasLocalLinkage() && !entity.isInternal)
      entity.hostSymbol = symbol.onHost->getName();
    entity.place = placeOf(sources, decl->getLocation());
    identify(*llvm::cast<clang::ValueDecl>(decl), compiler.getPreprocessor(), entity);
    result.entities.push_back(std::move(entity));
  }
  result.references = referencesOf(generator, layouts);
  if (!isDevice)
    for (const clang::QualType type : copiedTypes(generator))
      layouts.markCopied(type);
  result.layouts = layouts.take();
  for (const llvm::GlobalObject &global : module.global_objects())
    if (isDevice && global.isDeclaration() && !global.use_empty() &&
        generator.GetDeclForMangledName(global.getName()))
      result.externals.push_back(global.getName().str());
  return result;
}

} // namespace kernlink::plugin
