// The plugin's entry point. Its arguments are the path of a request and the path for the answer.
// It never fails a compile itself: where it gives no answer, the launcher knows what to do.
#include "launcher/plugin/clang_versions.h"
#include "launcher/plugin/entities.h"
#include "launcher/plugin/precompiled.h"
#include "launcher/plugin/registration.h"
#include "launcher/plugin/repair.h"
#include "launcher/plugin/unit_id.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/IR/Module.h>

namespace kernlink::plugin {
namespace {

template <class Message> void answer(llvm::StringRef path, const Message &message) {
  llvm::logAllUnhandledErrors(manifest::save(path, message), llvm::errs(), "kernlink-cc: ");
}

/// Clang offers a plugin no way to its code generator, but it keeps the consumers in one list:
/// the plugins that run first, in the order of loading, and then the main one.
clang::CodeGenerator &generatorAfter(const clang::ASTConsumer &last,
                                     clang::CompilerInstance &compiler) {
  Consumers &all = consumersOf(static_cast<clang::MultiplexConsumer &>(compiler.getASTConsumer()));
  const auto plugin = llvm::find_if(all, [&](auto &each) { return each.get() == &last; });
  clang::EmitLLVMOnlyAction accessor;
  accessor.BEConsumer = reinterpret_cast<clang::BackendConsumer *>(std::next(plugin)->get());
  return *accessor.getCodeGenerator();
}

class ModuleObserver : public clang::ASTConsumer {
public:
  ModuleObserver(clang::CompilerInstance &compiler, manifest::Request given, std::string answerPath)
      : compiler(compiler), request(std::move(given)), answerPath(std::move(answerPath)) {
    compiler.getLangOpts().CUID = originalUnitId(request, compiler.getLangOpts().CUID);
    if (request.usesHeader)
      prepareForHeader(compiler, request.spellings);
    callBeforeOptimizing(compiler.getCodeGenOpts(), [this] { observe(); });
    compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl *decl : group)
      registerExternDefinitions(*decl);
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext &context) override {
    variables = parsedDeviceVariables(context);
    if (request.usesHeader)
      restoreHeaderState(context, variables);
    if (!request.repairs.empty() && !compiler.getDiagnostics().hasErrorOccurred())
      emitRepairedVariables(request.repairs, variables, generatorAfter(*this, compiler));
  }

private:
  void observe() {
    clang::CodeGenerator &generator = generatorAfter(*this, compiler);
    // Laying out a type can warn, and the compiler alone might not have.
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    const bool wereSuppressed = diagnostics.getSuppressAllDiagnostics();
    diagnostics.setSuppressAllDiagnostics(true);
    manifest::Manifest described = describeModule(compiler, generator, variables);
    diagnostics.setSuppressAllDiagnostics(wereSuppressed);

    described.needsFullParse = request.usesHeader && lostDiagnostics(generator);
    described.registersEarlier = registerBeforeInitializers(generator);
    applyRepairs(request.repairs, *generator.GetModule(), described);
    if (!request.assembly.empty())
      generator.GetModule()->appendModuleInlineAsm(request.assembly);
    answer(answerPath, described);
  }

  clang::CompilerInstance &compiler;
  manifest::Request request;
  std::string answerPath;
  DeviceVariables variables;
};

bool generatesCode(const clang::FrontendOptions &options) {
  using namespace clang::frontend;
  return !usesClangIr(options) &&
         llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly},
                            options.ProgramAction);
}

class Action : public clang::PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &paths) override {
    if (paths.size() != 2)
      return false;
    answerPath = paths[1];
    return !llvm::errorToBool(manifest::load<manifest::Request>(paths[0]).moveInto(request));
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    if (compiler.getFrontendOpts().ProgramAction == clang::frontend::GeneratePCH)
      return recordHeaderInputs(compiler, request.leadingText,
                                [path = answerPath](const auto &inputs) { answer(path, inputs); });
    if (generatesCode(compiler.getFrontendOpts()))
      return std::make_unique<ModuleObserver>(compiler, std::move(request), answerPath);
    return std::make_unique<clang::ASTConsumer>();
  }

  manifest::Request request;
  std::string answerPath;
};

const clang::FrontendPluginRegistry::Add<Action> registration("kernlink",
                                                              "describe kernels for kernlink-cc");

} // namespace
} // namespace kernlink::plugin
