// From driver_types.h. HIP's configuration has the same form.
//   cudaLaunchConfig_t:   dim3 grid, dim3 block, u64 shared bytes, stream, attributes, u32 count
//   cudaLaunchAttribute:  u32 id, 4 bytes of padding, 64 bytes of value
#include "host/launches/request.h"

namespace kernlink::host {
namespace {

std::optional<uint32_t> narrow(Value value) {
  return value ? std::optional(static_cast<uint32_t>(*value)) : std::nullopt;
}

/// A dim3 takes two registers.
model::Extents extentsIn(Value xAndY, Value z) {
  return {narrow(xAndY), narrow(compute(Operation::ShiftRight, xAndY, 32, 8)), narrow(z)};
}

model::LaunchConfiguration configurationAt(Value start, const Cpu &cpu) {
  constexpr uint64_t kAttributeBytes = 72;
  constexpr uint64_t kClusterDimension = 4;
  constexpr uint64_t kMostAttributes = 32;
  const auto field = [&](Value address, uint64_t offset, unsigned size = 4) {
    return cpu.load(compute(Operation::Add, address, offset, 8), size);
  };
  const auto extentsAt = [&](Value address, uint64_t offset) {
    return model::Extents{narrow(field(address, offset)), narrow(field(address, offset + 4)),
                          narrow(field(address, offset + 8))};
  };
  model::LaunchConfiguration configuration{
      extentsAt(start, 0), extentsAt(start, 12), {}, narrow(field(start, 24))};
  const Value attributes = field(start, 40, 8);
  const uint64_t count = std::min(field(start, 48).value_or(0), kMostAttributes);
  for (uint64_t at = 0; at < count * kAttributeBytes; at += kAttributeBytes)
    if (field(attributes, at) == kClusterDimension)
      configuration.cluster = extentsAt(attributes, at + 8);
  return configuration;
}

} // namespace

void Request::meet(const Request &other) {
  const auto keepIfEqual = [](auto &mine, const auto &theirs) {
    if (mine != theirs)
      mine.reset();
  };
  isCertain &= other.isCertain;
  keepIfEqual(subject, other.subject);
  keepIfEqual(attribute, other.attribute);
  keepIfEqual(amount, other.amount);
  keepIfEqual(configuration.sharedBytes, other.configuration.sharedBytes);
  for (size_t axis = 0; axis < 3; ++axis) {
    keepIfEqual(configuration.grid[axis], other.configuration.grid[axis]);
    keepIfEqual(configuration.block[axis], other.configuration.block[axis]);
    keepIfEqual(configuration.cluster[axis], other.configuration.cluster[axis]);
  }
}

std::optional<Request> readRequest(RuntimeCalls::Kind kind, const Cpu &cpu,
                                   const CallingConvention &convention, bool isJump) {
  using enum RuntimeCalls::Kind;
  const Arguments given = convention.argumentsIn(cpu, isJump);
  Request request{.kind = kind, .subject = given[kind == LaunchEx || kind == OfSymbol ? 1 : 0]};
  switch (kind) {
  case Push:
  case Launch: {
    const unsigned first = kind == Launch;
    const Arguments values = convention.withShapesByValue(cpu, given, first);
    request.configuration = {
        extentsIn(values[first], values[first + 1]),
        extentsIn(values[first + 2], values[first + 3]),
        {},
        narrow(kind == Push ? values[4] : convention.seventhArgument(cpu, given, isJump))};
    return request;
  }
  case LaunchEx:
    request.configuration = configurationAt(given[0], cpu);
    return request;
  case Attribute:
    request.attribute = truncated(given[1], 4);
    request.amount = truncated(given[2], 4);
    return request;
  case ToSymbol:
  case OfSymbol:
    return request;
  default:
    return std::nullopt;
  }
}

} // namespace kernlink::host
