// The link record: what kernlink-cc leaves in an object, so that files can be compared with each
// other once they are linked. It holds nothing that depends on where or when it was made.
#pragma once

#include "launcher/manifest/manifest.h"

namespace kernlink::record {

enum class Role : uint8_t {
  Defines,
  /// As nvcc 13 instantiates a template: the linker leaves each file its own handle.
  DefinesOwnCopy,
  Launches,
  Refers,
};

/// A kernel or device variable that other files can name.
struct Entry {
  /// The mangled name.
  std::string name;
  bool isKernel = false;
  Role role = Role::Defines;
  /// A kernel's parameters, or the variable itself.
  std::vector<manifest::Member> values = {};
  /// Known only in a linked file: whether another one can bind to a definition, or must supply
  /// what is used.
  bool crossesFiles = true;

  bool isUse() const { return role == Role::Launches || role == Role::Refers; }
};

struct Record {
  /// The source file's name, without its folder.
  std::string source;
  /// Its sides were compared in full, and agree.
  bool isVerified = false;
  /// A device link joins its module with others.
  bool isRelocatable = false;
  /// How many kernels and variables its module registers, internal ones included.
  uint64_t registrations = 0;
  std::vector<Entry> entries = {};
  /// Each comes after those of its members. None has a place.
  std::vector<manifest::Layout> layouts = {};
};

/// Those of one object, library or program, in the order of the link.
struct Records {
  std::vector<Record> all;
};

} // namespace kernlink::record
