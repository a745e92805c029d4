// The device side: what one image, built for one target, holds.
#pragma once

#include "model/cause.h"
#include "model/name.h"
#include "model/target.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kernlink::model {

/// What an image says of a parameter's type. A cubin says nothing.
enum class ParameterKind : uint8_t {
  Unknown,
  Pointer,
  Integer, ///< PTX, which also writes some pointers this way, and no reliable sign.
  Signed,  ///< This and the next come from a type's name, so they are no pointers.
  Unsigned,
  Float,
  Aggregate,
  NotPointer,
  LocalPointer, ///< OpenCL's `local` pointer on AMD, for which the caller gives a size.
};

struct Parameter {
  uint32_t offset = 0;
  uint32_t size = 0;
  ParameterKind kind = ParameterKind::Unknown;
  std::array<uint8_t, 3> padding = {}; ///< Spelled out, since lists are compared by their bytes.

  bool operator==(const Parameter &) const = default;
};

/// What a kernel does. `Unknown` is more than we can judge, or was not read.
enum class Body : uint8_t { Real, Unknown, Empty, Traps, Asserts, Prints };

/// x, y and z; all 0 where the image does not say.
using Shape = std::array<uint32_t, 3>;

inline uint32_t volumeOf(const Shape &shape) {
  uint64_t volume = 1;
  for (const uint32_t length : shape)
    volume = std::min<uint64_t>(volume * length, UINT32_MAX);
  return volume;
}

/// What a kernel was compiled to be launched with.
struct LaunchBounds {
  Shape block = {};
  Shape cluster = {};
  uint32_t maxThreads = 0;

  bool operator==(const LaunchBounds &) const = default;
};

/// A Python environment has half a million of these, so it is kept small.
struct Kernel {
  Name name;
  std::span<const Parameter> parameters = {}; ///< In the pool of its name.
  uint32_t codeBytes = 0;
  uint32_t storedBytes = 0; ///< Its share of the image as stored, by the size of its code.
  Body body = Body::Real;
  bool aborts = false;         ///< A hollow body traps or asserts, whether or not it prints first.
  bool bringsOwnShape = false; ///< With __block_size__, a launch gives neither block nor cluster.
  /// Equal for equal code, wherever it lies. 0 if it depends on where other code lies.
  uint32_t digest = 0;
  Name message = {}; ///< What a hollow body prints.

  // What one launch needs; 0 where the image does not say.
  uint32_t registers = 0; ///< For each thread. On AMD, the vector registers.
  uint32_t sharedBytes = 0;
  uint32_t stackBytes = 0;
  uint32_t requiredThreads = 0;
  uint32_t clusterBlocks = 0;
  LaunchBounds bounds = {};

  uint32_t parameterBytes() const {
    return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  }
};

/// Offsets are left out: that of an over-aligned parameter rightly depends on the target.
inline bool haveSameSizes(const Kernel &a, const Kernel &b) {
  return std::ranges::equal(a.parameters, b.parameters, {}, &Parameter::size, &Parameter::size);
}

/// The most threads that a block may have, by the kernel's bounds and registers.
uint32_t largestBlock(const Kernel &kernel, const Target &target);

/// "168 registers, 1024 bytes shared, blocks up to 384". PTX gets its registers only when compiled.
std::string needsText(const Kernel &kernel, const Target &target);

enum class Memory : uint8_t { Global, Constant, Managed };

struct Variable {
  Name name;
  uint64_t size = 0;
  Memory memory = Memory::Global;
};

enum class ImageKind : uint8_t { Cubin, Ptx, CodeObject, LinkTimeIr, SpirV, Unknown };
enum class Compression : uint8_t { None, Lz4, Zstd, Zlib };

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Image {
  ImageKind kind = ImageKind::Unknown;
  Target target = {};
  Compression compression = Compression::None;
  uint16_t bundleVersion = 0; ///< Of the compressed bundle that it is in.
  /// Where it lies in its module's image set, with any header of its own. In a compressed bundle,
  /// that is after decompression.
  ByteRange range = {};
  uint64_t storedBytes = 0; ///< What it adds to the file.

  /// PTX: the ISA version, 85 for 8.5. Cubin: the CUDA release that made it, 124 for 12.4.
  /// Code object: its version, 5. Zero if the image does not say.
  uint32_t version = 0;
  bool relocatable = false; ///< An input of the device link.

  std::vector<Kernel> kernels = {};
  std::vector<Variable> variables = {};

  /// Why the kernels and variables are not known, unless they are.
  std::optional<Unread> unread = {};
  Name refusal = {}; ///< Why no driver compiles this PTX, though we can read it.

  /// Sound, but in a form that we do not read.
  bool isOpaque() const { return kind == ImageKind::LinkTimeIr || kind == ImageKind::SpirV; }
};

} // namespace kernlink::model
