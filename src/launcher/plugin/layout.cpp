#include "launcher/plugin/layout.h"

#include "launcher/plugin/clang_versions.h"
#include "launcher/plugin/origin.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

namespace kernlink::plugin {
namespace {

using manifest::Shape;

clang::QualType elementOf(const clang::ASTContext &context, clang::QualType type) {
  if (const clang::ArrayType *array = context.getAsArrayType(type))
    return array->getElementType();
  if (const auto *vector = type->getAs<clang::VectorType>())
    return vector->getElementType();
  if (const auto *complex = type->getAs<clang::ComplexType>())
    return complex->getElementType();
  return {};
}

std::string nameOf(const clang::LambdaCapture &capture) {
  if (capture.capturesThis())
    return capture.getCaptureKind() == clang::LCK_StarThis ? "*this" : "this";
  if (!capture.capturesVariable())
    return "array bound";
  return (capture.getCaptureKind() == clang::LCK_ByRef ? "&" : "") +
         capture.getCapturedVar()->getNameAsString();
}

std::string spellingOf(const clang::ASTContext &context, clang::QualType type) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = policy.FullyQualifiedName = true;
  return type.getAsString(policy);
}

} // namespace

manifest::Member LayoutTable::memberFor(const clang::ValueDecl &decl) {
  return {decl.getNameAsString(), 0, indexOf(decl.getType()),
          placeOf(context.getSourceManager(), decl.getLocation())};
}

std::vector<manifest::Layout> LayoutTable::take() {
  while (!pointers.empty()) {
    const auto [pointer, type] = pointers.back();
    pointers.pop_back();
    const uint64_t pointee = indexOf(type);
    layouts[pointer].pointee = pointee;
  }
  return std::move(layouts);
}

uint64_t LayoutTable::indexOf(clang::QualType type) {
  type = type.getCanonicalType().getAtomicUnqualifiedType();
  if (const auto known = indices.find(type.getTypePtr()); known != indices.end())
    return known->second;
  const uint64_t index = add(describe(type));
  indices[type.getTypePtr()] = index;
  if (type->isPointerType() || type->isReferenceType())
    if (const clang::QualType pointee = type->getPointeeType();
        !pointee->isFunctionType() && !pointee->isIncompleteType())
      pointers.emplace_back(index, pointee);
  return index;
}

uint64_t LayoutTable::add(manifest::Layout layout) {
  layouts.push_back(std::move(layout));
  return layouts.size() - 1;
}

manifest::Layout LayoutTable::describe(clang::QualType type) {
  manifest::Layout layout;
  layout.bits = type->isIncompleteType() ? 0 : context.getTypeSize(type);
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record && record->hasDefinition()) {
    record = record->getDefinition();
    // Without template arguments, which can run to pages.
    layout.type = record->isLambda() ? "lambda" : record->getName();
    layout.place = placeOf(context.getSourceManager(), record->getLocation());
    layout.shape = record->isUnion() ? Shape::Union : Shape::Struct;
    if (record->isLambda())
      layout.shape = Shape::Closure;
    else if (record->hasNameForLinkage() && !record->isLocalClass() && !layout.place.inSystemHeader)
      layout.spelling = spellingOf(context, type);
    addBases(*record, layout);
    addFields(*record, layout);
  } else if (const clang::QualType element = elementOf(context, type); !element.isNull()) {
    layout.shape = Shape::Array;
    layout.members.push_back({"", 0, indexOf(element), {}});
  } else {
    layout.shape = type->isRealFloatingType() ? Shape::Float : Shape::Integer;
    layout.type = type->hasPointerRepresentation() ? "pointer"
                                                   : type.getAsString(context.getPrintingPolicy());
  }
  return layout;
}

void LayoutTable::addBases(const clang::CXXRecordDecl &record, manifest::Layout &layout) {
  const clang::ASTRecordLayout &offsets = context.getASTRecordLayout(&record);
  if (offsets.hasOwnVFPtr())
    layout.members.push_back({"(vtable pointer)", 0, indexOf(context.VoidPtrTy), layout.place});
  for (const clang::CXXBaseSpecifier &specifier : record.bases()) {
    const clang::CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
    if (base->isEmpty())
      continue;
    const clang::CharUnits offset = specifier.isVirtual() ? offsets.getVBaseClassOffset(base)
                                                          : offsets.getBaseClassOffset(base);
    layout.members.push_back({"(base " + base->getName().str() + ")",
                              static_cast<uint64_t>(context.toBits(offset)),
                              indexOf(specifier.getType()),
                              placeOf(context.getSourceManager(), specifier.getBeginLoc())});
  }
}

void LayoutTable::addFields(const clang::CXXRecordDecl &record, manifest::Layout &layout) {
  const clang::ASTRecordLayout &offsets = context.getASTRecordLayout(&record);
  for (const clang::FieldDecl *field : record.fields()) {
    if ((field->isBitField() && !field->getIdentifier()) || field->isZeroSize(context))
      continue;
    manifest::Member member = memberFor(*field);
    member.bitOffset = offsets.getFieldOffset(field->getFieldIndex());
    if (field->isBitField())
      member.layout = add({Shape::Integer, "bit-field", bitWidthOf(*field), {}, {}});
    if (record.isLambda()) {
      const clang::LambdaCapture &capture = record.captures_begin()[field->getFieldIndex()];
      member.name = nameOf(capture);
      member.place = placeOf(context.getSourceManager(), capture.getLocation());
    }
    layout.members.push_back(std::move(member));
  }
}

} // namespace kernlink::plugin
