#include "device/cubin_attributes.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace kernlink::device {
namespace {

struct NumberedParameter {
  uint16_t ordinal;
  model::Parameter parameter;
};

/// u32 0, u16 ordinal, u16 offset, then the size: in the top 14 bits, or the low 16 if large.
NumberedParameter numberedParameter(const Attribute &attribute) {
  const uint32_t position = attribute.word(1);
  const uint32_t sizeWord = attribute.word(2);
  const uint32_t size = attribute.id == AttributeId::Parameter ? sizeWord >> 18 : sizeWord & 0xffff;
  return {static_cast<uint16_t>(position), {.offset = position >> 16, .size = size}};
}

model::Shape shapeOf(const Attribute &dimensions) {
  return {dimensions.word(0), dimensions.word(1), dimensions.word(2)};
}

} // namespace

std::optional<Attribute> attributeAt(ByteView stream, uint64_t offset) {
  const auto head = stream.readOr<uint32_t>(offset, 0);
  const uint8_t encoding = head & 0xff;
  Attribute attribute{static_cast<AttributeId>(head >> 8), static_cast<uint16_t>(head >> 16), {}};
  if (encoding < 1 || encoding > 4)
    return std::nullopt;
  if (encoding == 4) {
    if (!stream.holds(offset + 4, attribute.value))
      return std::nullopt;
    attribute.data = ByteView(stream.text().substr(offset + 4, attribute.value));
  }
  return attribute;
}

llvm::Expected<CodeHints> readKernelAttributes(ByteView stream, model::NamePool &names,
                                               model::Kernel &kernel) {
  CodeHints hints;
  llvm::SmallVector<NumberedParameter, 32> parameters;
  KL_CHECK(forEachAttribute(stream, [&](const Attribute &attribute) {
    switch (attribute.id) {
    case AttributeId::Parameter:
    case AttributeId::LargeParameter:
      parameters.push_back(numberedParameter(attribute));
      break;
    case AttributeId::ParameterBank:
      hints.parameterBase = attribute.word(1) & 0xffff;
      break;
    case AttributeId::Externs:
      hints.externs = attribute.data;
      break;
    case AttributeId::ExternCallOffsets:
      hints.externCalls = attribute.data.size() / 4;
      break;

    case AttributeId::ToolkitVersion:
      hints.toolkitVersion = attribute.word(0);
      break;
    case AttributeId::RequiredThreads:
      kernel.bounds.block = shapeOf(attribute);
      kernel.requiredThreads = model::volumeOf(kernel.bounds.block);
      break;
    case AttributeId::MaxThreads:
      kernel.bounds.maxThreads = model::volumeOf(shapeOf(attribute));
      break;
    case AttributeId::BlocksAreClusters:
      kernel.bringsOwnShape = true;
      break;
    case AttributeId::ClusterSize:
      kernel.bounds.cluster = shapeOf(attribute);
      kernel.clusterBlocks = model::volumeOf(kernel.bounds.cluster);
      break;
    default:
      break;
    }
  }));
  std::ranges::sort(parameters, {}, &NumberedParameter::ordinal);
  llvm::SmallVector<model::Parameter, 32> inOrder;
  for (const NumberedParameter &numbered : parameters)
    inOrder.push_back(numbered.parameter);
  kernel.parameters = names.internList<model::Parameter>(inOrder);
  return hints;
}

} // namespace kernlink::device
