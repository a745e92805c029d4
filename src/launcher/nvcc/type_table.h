// Types in DWARF → layouts.
#pragma once

#include "launcher/nvcc/places.h"

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

namespace kernlink::nvcc {

inline constexpr llvm::StringRef kBasePrefix = "(base ";

/// The name without its scope and template arguments. It may be mangled.
std::string plainName(llvm::StringRef name);

/// The name of the member that stands for a base class.
std::string baseName(const manifest::Layout &base);

/// `layout` as one of which only the size is compared, which is how a union without members fares.
manifest::Layout opaque(const manifest::Layout &layout, uint64_t bits);
bool isOpaque(const manifest::Layout &layout);

/// The type of a parameter, variable or member, or the result of a function.
llvm::DWARFDie typeOf(llvm::DWARFDie declaration);
llvm::StringRef nameOf(llvm::DWARFDie declaration);
/// Without typedefs and qualifiers, but for the typedefs that mean something in a device's probe.
llvm::DWARFDie canonical(llvm::DWARFDie type);
bool isConstant(llvm::DWARFDie type);

/// A Layout::spelling is the name as the debug information has it, with a struct's scopes.
class TypeTable {
public:
  explicit TypeTable(Places &places) : places(places) {}

  uint64_t indexOf(llvm::DWARFDie type);
  manifest::Place placeOf(llvm::DWARFDie declaration);
  manifest::Member memberFor(llvm::DWARFDie declaration);
  /// The kernel or variable, with its place and values but no symbol. A function's type does for a
  /// kernel, and a pointer's for a variable.
  manifest::Entity entityFor(llvm::DWARFDie definition);

  /// Fails if a type that was asked for so far is not described in full.
  llvm::Error checkComplete() const;
  std::vector<manifest::Layout> take();

private:
  uint64_t add(manifest::Layout layout);
  manifest::Layout describe(llvm::DWARFDie type);
  manifest::Layout describeArray(llvm::DWARFDie type);
  void addMembers(llvm::DWARFDie record, manifest::Layout &layout);

  Places &places;
  std::vector<manifest::Layout> layouts;
  llvm::DenseMap<uint64_t, uint64_t> indices;
  /// The pointers whose pointee is still to be described.
  std::vector<std::pair<uint64_t, llvm::DWARFDie>> pointers;
  std::string undescribed;
};

} // namespace kernlink::nvcc
