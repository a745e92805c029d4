#include "launcher/nvcc/type_table.h"

#include "launcher/nvcc/device_probe.h"
#include "support/demangle.h"
#include "support/error.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/DebugInfo/DIContext.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

namespace kernlink::nvcc {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;
using llvm::StringRef;
using manifest::Layout;
using manifest::Member;
using manifest::Shape;

constexpr uint64_t kPointerBits = 64;

bool onlyQualifies(DWARFDie type) {
  return type && llvm::is_contained({DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type,
                                     DW_TAG_restrict_type, DW_TAG_atomic_type},
                                    type.getTag());
}

uint64_t numberIn(DWARFDie die, Attribute attribute) {
  const std::optional<llvm::DWARFFormValue> value = die.find(attribute);
  if (!value)
    return 0;
  return value->getAsUnsignedConstant().value_or(value->getAsSignedConstant().value_or(0));
}

/// As Clang spells it, where GCC has another way.
std::string usualSpelling(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("short int", "short")
      .Case("short unsigned int", "unsigned short")
      .Case("long int", "long")
      .Case("long unsigned int", "unsigned long")
      .Case("long long int", "long long")
      .Case("long long unsigned int", "unsigned long long")
      .Case("__int128 unsigned", "unsigned __int128")
      .Default(name)
      .str();
}

/// For a canonical type.
bool isDescribed(DWARFDie type) { return type && !type.find(DW_AT_declaration); }

/// Empty if code outside a function cannot name it.
std::string qualifiedName(DWARFDie record) {
  std::string name = nameOf(record).str();
  for (DWARFDie scope = record.getParent(); scope && !name.empty(); scope = scope.getParent()) {
    if (scope.isSubroutineDIE() || scope.getTag() == DW_TAG_lexical_block)
      return "";
    if (scope.getTag() != DW_TAG_compile_unit && !nameOf(scope).empty())
      name.insert(0, nameOf(scope).str() + "::");
  }
  return name;
}

uint64_t bitOffsetOf(DWARFDie member) {
  if (member.find(DW_AT_data_bit_offset))
    return numberIn(member, DW_AT_data_bit_offset);
  const uint64_t start = 8 * numberIn(member, DW_AT_data_member_location);
  if (!member.find(DW_AT_bit_offset))
    return start;
  // The older form counts from the most significant bit of a storage unit.
  return start + (8 * numberIn(member, DW_AT_byte_size)) - numberIn(member, DW_AT_bit_offset) -
         numberIn(member, DW_AT_bit_size);
}

} // namespace

std::string plainName(StringRef name) {
  const bool isMangled = name.starts_with("_Z");
  std::string plain;
  int depth = 0;
  for (const char c : demangled(name)) {
    depth += StringRef("<([").contains(c);
    // The space follows the result type of a function template.
    if (depth == 0 && (c == ':' || (c == ' ' && isMangled)))
      plain.clear();
    else if (depth == 0)
      plain += c;
    depth -= StringRef(">)]").contains(c);
  }
  return plain;
}

std::string baseName(const Layout &base) { return format("{0}{1})", kBasePrefix, base.type); }

Layout opaque(const Layout &layout, uint64_t bits) {
  return {Shape::Union, layout.type, bits, {}, layout.place};
}

bool isOpaque(const Layout &layout) {
  return layout.shape == Shape::Union && layout.members.empty() && layout.spelling.empty();
}

DWARFDie typeOf(DWARFDie declaration) {
  const auto type = declaration ? declaration.findRecursively(DW_AT_type) : std::nullopt;
  return type ? declaration.getAttributeValueAsReferencedDie(*type) : DWARFDie();
}

StringRef nameOf(DWARFDie declaration) { return declaration.getShortName(); }

DWARFDie canonical(DWARFDie type) {
  while (onlyQualifies(type) && !nameOf(type).starts_with(kLongPrefix) &&
         nameOf(type) != "__nv_bool")
    type = typeOf(type);
  return type;
}

bool isConstant(DWARFDie type) {
  for (; onlyQualifies(type) || (type && type.getTag() == DW_TAG_array_type); type = typeOf(type))
    if (type.getTag() == DW_TAG_const_type)
      return true;
  return false;
}

manifest::Place TypeTable::placeOf(DWARFDie declaration) {
  return places.at(
      declaration.getDeclFile(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath),
      declaration.getDeclLine(), plainName(nameOf(declaration).split('#').first));
}

Member TypeTable::memberFor(DWARFDie declaration) {
  const DWARFDie type = canonical(typeOf(declaration));
  if (!isDescribed(type))
    undescribed = nameOf(type ? type : declaration);
  // GCC numbers the parameters of a pack, as in "values#1".
  return {nameOf(declaration).split('#').first.str(), 0, indexOf(type), placeOf(declaration)};
}

manifest::Entity TypeTable::entityFor(DWARFDie definition) {
  manifest::Entity entity;
  entity.isKernel =
      definition.getTag() == DW_TAG_subprogram || definition.getTag() == DW_TAG_subroutine_type;
  entity.isUsedByHost = true;
  entity.place = placeOf(definition);
  if (!entity.isKernel)
    entity.values.push_back(memberFor(definition));
  for (const DWARFDie child : definition.children()) {
    if (child.getTag() == DW_TAG_formal_parameter)
      entity.values.push_back(memberFor(child));
    else if (child.getTag() == DW_TAG_GNU_formal_parameter_pack)
      for (const DWARFDie each : child.children())
        entity.values.push_back(memberFor(each));
  }
  return entity;
}

llvm::Error TypeTable::checkComplete() const {
  if (!undescribed.empty())
    return fail("the host compiler does not describe the type of '{0}'", undescribed);
  return llvm::Error::success();
}

std::vector<Layout> TypeTable::take() {
  while (!pointers.empty()) {
    const auto [pointer, type] = pointers.back();
    pointers.pop_back();
    const uint64_t pointee = indexOf(type);
    layouts[pointer].pointee = pointee;
  }
  return std::move(layouts);
}

uint64_t TypeTable::add(Layout layout) {
  layouts.push_back(std::move(layout));
  return layouts.size() - 1;
}

uint64_t TypeTable::indexOf(DWARFDie type) {
  type = canonical(type);
  if (!type)
    return add({});
  if (const auto known = indices.find(type.getOffset()); known != indices.end())
    return known->second;
  const uint64_t index = add(describe(type));
  indices[type.getOffset()] = index;
  if (layouts[index].isPointer() && isDescribed(canonical(typeOf(type))))
    pointers.emplace_back(index, typeOf(type));
  return index;
}

Layout TypeTable::describe(DWARFDie type) {
  Layout layout{
      Shape::Integer, plainName(nameOf(type)), 8 * numberIn(type, DW_AT_byte_size), {}, {}};
  const auto pairOf = [&](Shape shape, uint64_t bits) {
    return Layout{Shape::Array, "", 2 * bits, {{"", 0, add({shape, "", bits, {}, {}}), {}}}, {}};
  };
  switch (type.getTag()) {
  case DW_TAG_typedef: {
    const uint64_t underlying = indexOf(typeOf(type));
    layout = layouts[underlying];
    if (nameOf(type) == "__nv_bool")
      layout.type = "bool";
    break;
  }
  case DW_TAG_base_type:
    if (numberIn(type, DW_AT_encoding) == DW_ATE_complex_float)
      return pairOf(Shape::Float, layout.bits / 2);
    layout.shape = numberIn(type, DW_AT_encoding) == DW_ATE_float ? Shape::Float : Shape::Integer;
    layout.type = usualSpelling(layout.type);
    break;
  case DW_TAG_ptr_to_member_type:
    if (const DWARFDie member = canonical(typeOf(type));
        member && member.getTag() == DW_TAG_subroutine_type)
      return pairOf(Shape::Integer, kPointerBits);
    return {Shape::Integer, "pointer to member", kPointerBits, {}, {}};
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
  case DW_TAG_unspecified_type:
    return {Shape::Integer, "pointer", kPointerBits, {}, {}, typeOf(type) ? "" : "void *"};
  case DW_TAG_array_type:
    return describeArray(type);
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type:
    layout.shape = type.getTag() == DW_TAG_union_type ? Shape::Union : Shape::Struct;
    layout.place = placeOf(type);
    layout.spelling = layout.shape == Shape::Union ? nameOf(type).str() : qualifiedName(type);
    addMembers(type, layout);
    return layout;
  default:
    break;
  }
  layout.spelling = nameOf(type);
  return layout;
}

Layout TypeTable::describeArray(DWARFDie type) {
  std::vector<uint64_t> lengths;
  for (const DWARFDie range : type.children())
    lengths.push_back(range.find(DW_AT_upper_bound) ? numberIn(range, DW_AT_upper_bound) + 1
                                                    : numberIn(range, DW_AT_count));
  uint64_t element = memberFor(type).layout;
  for (const uint64_t length : llvm::reverse(lengths))
    element = add({Shape::Array, "", length * layouts[element].bits, {{"", 0, element, {}}}, {}});
  return layouts[element];
}

void TypeTable::addMembers(DWARFDie record, Layout &layout) {
  for (const DWARFDie child : record.children()) {
    const bool isBase = child.getTag() == DW_TAG_inheritance;
    if (!isBase && (child.getTag() != DW_TAG_member || child.find(DW_AT_declaration)))
      continue;
    Member member = memberFor(child);
    member.bitOffset = bitOffsetOf(child);
    // Where a virtual base lies is not stated, so only the size of the whole can be compared.
    if (!isDescribed(canonical(typeOf(child))) ||
        (isBase && (child.find(DW_AT_virtuality) || isOpaque(layouts[member.layout])))) {
      layout = opaque(layout, layout.bits);
      return;
    }
    if (isBase) {
      member.name = baseName(layouts[member.layout]);
      member.place = layout.place;
    } else if (child.find(DW_AT_bit_size)) {
      if (member.name.empty())
        continue;
      member.layout = add({Shape::Integer, "bit-field", numberIn(child, DW_AT_bit_size), {}, {}});
    } else if (member.name.starts_with("_vptr") || member.name == "__vptr") {
      member.name = "(vtable pointer)";
    }
    if (member.place.line == 0)
      member.place = layout.place;
    layout.members.push_back(std::move(member));
  }
  std::ranges::stable_sort(layout.members, {}, &Member::bitOffset);
}

} // namespace kernlink::nvcc
