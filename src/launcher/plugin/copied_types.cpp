#include "launcher/plugin/copied_types.h"

#include "launcher/manifest/manifest.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace kernlink::plugin {
namespace {

bool isCopyFunction(const clang::Decl *decl) {
  const auto *function = llvm::dyn_cast_or_null<clang::FunctionDecl>(decl);
  return function && function->getIdentifier() && manifest::sharesPointees(function->getName());
}

bool staysOnDevice(const clang::CallExpr &call) {
  return llvm::any_of(call.arguments(), [](const clang::Expr *argument) {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(argument->IgnoreParenImpCasts());
    return name && name->getDecl()->getIdentifier() &&
           name->getDecl()->getName().ends_with("MemcpyDeviceToDevice");
  });
}

void addArguments(const clang::CallExpr &call, std::vector<clang::QualType> &types) {
  // An allocator is given the address of the pointer.
  const bool allocates = !call.getDirectCallee()->getName().contains("Memcpy");
  for (const clang::Expr *argument : call.arguments()) {
    const clang::QualType given = argument->IgnoreParenCasts()->getType();
    if (!given->isPointerType() && !given->isArrayType())
      continue;
    clang::QualType type(given->getPointeeOrArrayElementType(), 0);
    if (allocates && type->isPointerType())
      type = type->getPointeeType();
    if (!type->isDependentType() && !type->isIncompleteType() && !type->isFunctionType())
      types.push_back(type);
  }
}

} // namespace

std::vector<clang::QualType> copiedTypes(clang::CodeGenerator &generator) {
  const auto declOf = [&](const llvm::Function &function) {
    return generator.GetDeclForMangledName(function.getName());
  };
  llvm::SetVector<const clang::Stmt *> statements;
  for (const llvm::Function &callee : *generator.GetModule()) {
    if (!isCopyFunction(declOf(callee)))
      continue;
    for (const llvm::User *user : callee.users())
      if (const auto *call = llvm::dyn_cast<llvm::Instruction>(user))
        if (const clang::Decl *caller = declOf(*call->getFunction()); caller && caller->getBody())
          statements.insert(caller->getBody());
  }
  std::vector<clang::QualType> types;
  for (size_t next = 0; next < statements.size(); ++next) {
    const clang::Stmt *statement = statements[next];
    if (const auto *call = llvm::dyn_cast<clang::CallExpr>(statement);
        call && isCopyFunction(call->getDirectCallee()) && !staysOnDevice(*call))
      addArguments(*call, types);
    for (const clang::Stmt *child : statement->children())
      if (child)
        statements.insert(child);
  }
  return types;
}

} // namespace kernlink::plugin
