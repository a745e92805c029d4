#pragma once

#include "launcher/manifest/manifest.h"

#include <clang/AST/Type.h>
#include <llvm/ADT/DenseMap.h>

namespace kernlink::plugin {

/// Describes the bytes of types, each type once.
class LayoutTable {
public:
  explicit LayoutTable(const clang::ASTContext &context) : context(context) {}

  /// A parameter, variable or field, at offset 0.
  manifest::Member memberFor(const clang::ValueDecl &decl);

  void markCopied(clang::QualType type) { manifest::markCopied(indexOf(type), layouts); }

  std::vector<manifest::Layout> take();

private:
  uint64_t indexOf(clang::QualType type);
  uint64_t add(manifest::Layout layout);
  manifest::Layout describe(clang::QualType type);
  void addBases(const clang::CXXRecordDecl &record, manifest::Layout &layout);
  void addFields(const clang::CXXRecordDecl &record, manifest::Layout &layout);

  const clang::ASTContext &context;
  /// The layouts of pointers that are still to be followed, and the types that they point to.
  std::vector<std::pair<uint64_t, clang::QualType>> pointers;
  std::vector<manifest::Layout> layouts;
  llvm::DenseMap<const clang::Type *, uint64_t> indices;
};

} // namespace kernlink::plugin
