// How the loader binds a linked file to others.
#pragma once

#include "model/name.h"

#include <cstdint>
#include <map>
#include <vector>

namespace kernlink::model {

/// A definition that other files can see.
struct Export {
  Name symbol = {};
  Name version = {};
  /// Its own file reaches it by name, so an earlier file's symbol takes its place.
  bool isPreemptible = false;
};

/// An exported function that GPU code depends on.
struct SharedFunction {
  Export exported = {};
  bool registersDeviceLink = false; ///< The device link defines one for each of its objects.
  /// Only for weak functions: what it calls in the file's own runtime, and what it launches.
  std::string runtimeCall = {};
  std::vector<uint64_t> launchedHandles = {};
};

enum class LoadFault : uint8_t {
  None,
  MisalignedSegment,
  UnmappedDynamicSection,
  ReadOnlyDynamicSection
};

/// All but the first two is filled in only if the file was read together with others.
struct Linkage {
  LoadFault fault = LoadFault::None;
  bool isProgram = false;
  /// It is a Python extension, or only those need it. No unrelated file sees its symbols.
  bool isLocal = false;

  /// For each input that is loaded with it, by a number, its place in that one's search order.
  std::map<uint32_t, uint32_t> searchPlaces = {};
  std::vector<SharedFunction> functions = {};
  /// Its symbols that a program has an address of its own for, each with one such program.
  std::map<Name, std::string> copiedBy = {};
};

} // namespace kernlink::model
