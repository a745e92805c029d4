// A cubin's attributes: `.nv.info` for the module, `.nv.info.<kernel>` and `.nv.compat`.
//   record:  u8 format, u8 id, u16 value; in format 4, `value` bytes of data follow
#pragma once

#include "model/image.h"
#include "support/byte_view.h"

namespace kernlink::device {

enum class AttributeId : uint8_t {
  MaxThreads = 0x05,
  ArchitectureSpecific = 0x09, ///< In `.nv.compat`.
  ParameterBank = 0x0a,
  Externs = 0x0f,
  RequiredThreads = 0x10,
  StackSize = 0x12,
  Parameter = 0x17,

  Registers = 0x2f,
  ToolkitVersion = 0x37,
  ClusterSize = 0x3d,
  LargeParameter = 0x45,
  ExternCallOffsets = 0x46,
  BlocksAreClusters = 0x5b,
};

struct Attribute {
  AttributeId id;
  uint16_t value;
  ByteView data;

  uint64_t size() const { return 4 + data.size(); }
  uint32_t word(uint64_t index) const { return data.readOr<uint32_t>(4 * index, 0); }
};

/// The record at `offset`, unless the bytes there are not one.
std::optional<Attribute> attributeAt(ByteView stream, uint64_t offset);

template <class Visit> llvm::Error forEachAttribute(ByteView stream, Visit visit) {
  for (uint64_t at = 0; at < stream.size();) {
    const std::optional<Attribute> attribute = attributeAt(stream, at);
    if (!attribute)
      return fail("damaged attribute at offset {0:x}", at);
    visit(*attribute);
    at += attribute->size();
  }
  return llvm::Error::success();
}

/// What the attributes of one kernel tell of its code.
struct CodeHints {
  uint32_t toolkitVersion = 0;
  uint32_t parameterBase = UINT32_MAX; ///< In constant bank 0.

  ByteView externs = {}; ///< u32 symbol indices: the driver's vprintf, __assertfail, malloc…
  std::optional<uint32_t> externCalls = {};
};

/// Fills in the parameters and launch needs of `kernel`.
llvm::Expected<CodeHints> readKernelAttributes(ByteView stream, model::NamePool &names,
                                               model::Kernel &kernel);

} // namespace kernlink::device
