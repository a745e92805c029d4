// The encodings are from AMD's instruction set guides. Instructions vary in length, and we do not
// decode them all: each search looks at every word, and a false match only makes a body real.
#include "device/amd_body.h"

#include "device/hollow.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::device {
namespace {

/// 9 for gfx90a and gfx9-4-generic, 11 for gfx1100.
int generationOf(llvm::StringRef processor) {
  int generation = 0;
  processor.substr(3, processor.starts_with("gfx1") ? 2 : 1).getAsInteger(10, generation);
  return generation;
}

class AmdBody {
public:
  AmdBody(const AmdCode &code, llvm::StringRef processor)
      : code(code), generation(generationOf(processor)) {}

  /// It ends or traps before it does anything but copy scalar registers.
  std::optional<model::Body> atOnce() const {
    for (uint64_t at = 0; at < 16; at += 4) {
      const uint32_t word = wordAt(at);
      if (word == (generation >= 11 ? 0xbfb00000 : 0xbf810000)) // s_endpgm
        return model::Body::Empty;
      if (word == trap())
        return model::Body::Traps;
      const bool isScalarMove =
          word >> 23 == 0x17d && ((word >> 8) & 0xff) <= 4 && (word & 0xff) != 0xff;
      if (!isScalarMove)
        break;
    }
    return std::nullopt;
  }

  /// Whether it has pointers, and reads none of them.
  bool ignoresPointers(llvm::ArrayRef<model::Parameter> parameters) const {
    constexpr uint64_t kPreloadOffset = 58; // Arguments that arrive in registers need no load.
    const auto isPointer = [](const model::Parameter &parameter) {
      return parameter.kind == model::ParameterKind::Pointer;
    };
    if (generation < 9 || code.descriptor.readOr<uint16_t>(kPreloadOffset, 1) != 0 ||
        llvm::none_of(parameters, isPointer) ||
        llvm::any_of(parameters, [](const auto &given) { return given.size > 8; }))
      return false;
    for (uint64_t at = 0; code.instructions.holds(at, 8); at += 4) {
      const uint32_t bytes = scalarLoadBytes(wordAt(at));
      const uint32_t offset = wordAt(at + 4) & 0xfffff;
      if (bytes != 0 && llvm::any_of(parameters, [&](const model::Parameter &parameter) {
            return isPointer(parameter) && parameter.offset < offset + bytes &&
                   offset < parameter.offset + parameter.size;
          }))
        return false;
    }
    return true;
  }

  bool traps() const { return holds(trap(), UINT32_MAX); }

  /// s_getpc_b64 starts every reference to a variable or a function.
  bool refersToOthers() const {
    const uint32_t operation = generation == 9 ? 0x1c : (generation == 10 ? 0x1f : 0x47);
    return holds(0xbe800000 | (operation << 8), 0xff80ff00);
  }

private:
  uint32_t wordAt(uint64_t at) const { return code.instructions.readOr<uint32_t>(at, 0); }
  uint32_t trap() const { return generation >= 11 ? 0xbf900002 : 0xbf920002; } // s_trap 2

  bool holds(uint32_t pattern, uint32_t mask) const {
    for (uint64_t at = 0; code.instructions.holds(at, 4); at += 4)
      if ((wordAt(at) & mask) == pattern)
        return true;
    return false;
  }

  /// 0 unless the word starts an s_load.
  uint32_t scalarLoadBytes(uint32_t word) const {
    if (word >> 26 != (generation == 9 ? 0x30 : 0x3d))
      return 0;
    const uint32_t operation = generation >= 12 ? (word >> 13) & 0x3f : (word >> 18) & 0xff;
    if (operation <= 4)
      return 4 << operation;
    return generation >= 12 && operation == 5 ? 12 : 0;
  }

  const AmdCode &code;
  int generation;
};

} // namespace

void classifyAmdKernel(model::Kernel &kernel, const AmdCode &code, const model::Target &target) {
  // Unless it is called, printf takes most of the first. A longer body does more than a stub needs
  // to.
  constexpr uint64_t kPrintingStubBytes = 16384;
  constexpr uint64_t kTrappingStubBytes = 256;
  const AmdBody body(code, target.processor);
  const uint64_t size = code.instructions.size();
  if (const std::optional<model::Body> atOnce = body.atOnce())
    kernel.body = *atOnce;
  else if (!body.ignoresPointers(kernel.parameters))
    kernel.body = model::Body::Real;
  else if (code.callsHost && body.refersToOthers())
    kernel.body = size <= kPrintingStubBytes ? model::Body::Prints : model::Body::Unknown;
  else if (body.traps())
    kernel.body = size <= kTrappingStubBytes ? model::Body::Traps : model::Body::Unknown;
  kernel.aborts = kernel.body > model::Body::Empty && body.traps();
  if (!body.refersToOthers())
    kernel.digest = llvm::xxh3_64bits(code.instructions.text()) | 1;
}

} // namespace kernlink::device
