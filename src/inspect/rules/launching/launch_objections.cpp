#include "inspect/rules/launching/launch_objections.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace kernlink::rules {
namespace {

using model::Extents;

constexpr uint32_t kPortableCluster = 8;
constexpr uint32_t kLargestCluster = 16;
constexpr std::array<char, 3> kAxes{'x', 'y', 'z'};

bool isNvidia(const model::Target &target) { return target.vendor == model::Vendor::Nvidia; }

Extents extentsOf(const model::Shape &shape) { return {shape[0], shape[1], shape[2]}; }

/// With 1 for what is not known.
uint32_t leastVolume(const Extents &extents) {
  return model::volumeOf({extents[0].value_or(1), extents[1].value_or(1), extents[2].value_or(1)});
}

bool differ(const Extents &extents, const model::Shape &shape) {
  return llvm::any_of(llvm::zip(extents, shape), [](const auto &pair) {
    return std::get<0>(pair) && std::get<0>(pair) != std::get<1>(pair);
  });
}

std::string extentsPhrase(const Extents &extents) {
  if (extents[0] && extents[1] == 1 && extents[2] == 1)
    return grouped(*extents[0]);
  const auto part = [&](size_t axis) {
    return extents[axis] ? std::to_string(*extents[axis]) : "?";
  };
  return format("{0}x{1}x{2}", part(0), part(1), part(2));
}

/// Empty if each extent is from 1 to its limit.
std::string outOfRange(const Extents &extents, const model::Shape &limits, const char *noun) {
  for (const auto [extent, limit, axis] : llvm::zip(extents, limits, kAxes)) {
    if (extent == 0)
      return format("no {0} may be empty", noun);
    if (extent > limit)
      return format("no {0} may have more than {1} in {2}", noun, grouped(limit), axis);
  }
  return "";
}

std::string whyNotBlock(const Extents &block, const model::Kernel &code,
                        const model::Target &target) {
  const uint32_t threads = leastVolume(block);
  // A kernel with __block_size__ is launched with a block of 1, and gets its own.
  if (model::volumeOf(code.bounds.block) != 0)
    return !differ(block, code.bounds.block) || (threads == 1 && isNvidia(target))
               ? ""
               : "it requires exactly " + extentsPhrase(extentsOf(code.bounds.block));
  const uint32_t largest = model::largestBlock(code, target);
  if (threads <= largest)
    return outOfRange(block, {1024, 1024, isNvidia(target) ? 64U : 1024U}, "block");
  if (largest == 1024)
    return "no block may have more than 1,024";
  return largest == code.bounds.maxThreads
             ? format("its launch bounds allow {0}", grouped(largest))
             : format("its {0} for each thread allow {1}", counted(code.registers, "register"),
                      grouped(largest));
}

/// That of the launch, or else the one that the kernel was compiled for. None has a zero in it.
Extents clusterOf(const model::LaunchSite &site, const model::Kernel &code) {
  const Extents &given = site.configuration.cluster;
  if (given == Extents())
    return model::volumeOf(code.bounds.cluster) == 0 ? Extents() : extentsOf(code.bounds.cluster);
  return leastVolume(given) == 0 ? Extents() : given;
}

/// From sm_90 on, a cubin counts the KiB that the driver keeps for itself in each block.
uint32_t staticShared(const model::Kernel &code, const model::Target &target) {
  const uint32_t reserved = isNvidia(target) && !target.isVirtual && target.sm >= 90 ? kKiB : 0;
  return code.sharedBytes - std::min(code.sharedBytes, reserved);
}

std::string sharedPhrase(uint32_t dynamicBytes, uint32_t staticBytes) {
  return format("{0} of dynamic shared memory{1}", counted(dynamicBytes, "byte"),
                staticBytes == 0 ? "" : format(" beside {0} of static", grouped(staticBytes)));
}

std::string clusterPhrase(const Extents &cluster) {
  return format("clusters of {0} blocks", extentsPhrase(cluster));
}

} // namespace

std::optional<Objection> toBlock(const model::LaunchSite &site, const model::Kernel &code,
                                 const model::Target &target) {
  const Extents &block = site.configuration.block;
  if (std::string reason = whyNotBlock(block, code, target); !reason.empty())
    return Objection{extentsPhrase(block) + " threads", std::move(reason)};
  return std::nullopt;
}

std::optional<Objection> toGrid(const model::LaunchSite &site, const model::Kernel & /*code*/,
                                const model::Target &target) {
  const model::LaunchConfiguration &launch = site.configuration;
  model::Shape limits{INT32_MAX, 65535, 65535};
  // AMD counts a grid in threads.
  for (size_t axis = 0; !isNvidia(target) && axis < limits.size(); ++axis)
    limits[axis] = UINT32_MAX / std::max(launch.block[axis].value_or(1), 1U);
  if (std::string reason = outOfRange(launch.grid, limits, "grid"); !reason.empty())
    return Objection{extentsPhrase(launch.grid) + " blocks", std::move(reason)};
  return std::nullopt;
}

std::optional<Objection> toCluster(const model::LaunchSite &site, const model::Kernel &code,
                                   const model::Target &target) {
  const Extents cluster = clusterOf(site, code);
  const Extents &grid = site.configuration.grid;
  // With __block_size__, a grid may be counted in clusters.
  if (!isNvidia(target) || cluster == Extents() || model::volumeOf(code.bounds.block) != 0)
    return std::nullopt;
  if (model::volumeOf(code.bounds.cluster) != 0 && differ(cluster, code.bounds.cluster))
    return Objection{clusterPhrase(cluster),
                     "it requires exactly " + extentsPhrase(extentsOf(code.bounds.cluster))};
  if (leastVolume(cluster) > kLargestCluster)
    return Objection{clusterPhrase(cluster), "no cluster may have more than 16"};
  for (const auto [blocks, inCluster] : llvm::zip(grid, cluster))
    if (blocks && inCluster && *blocks % *inCluster != 0)
      return Objection{extentsPhrase(grid) + " blocks",
                       "a grid must be made of whole " + clusterPhrase(cluster)};
  return std::nullopt;
}

std::optional<Objection> toMissingOptIn(const model::LaunchSite &site, const model::Kernel &code,
                                        const model::Target &target) {
  if (!isNvidia(target))
    return std::nullopt;
  const uint32_t bytes = site.configuration.sharedBytes.value_or(0);
  const uint32_t own = staticShared(code, target);
  if (bytes > site.optIns.sharedBytes && uint64_t{bytes} + own > kSharedWithoutOptIn &&
      own <= kSharedWithoutOptIn)
    return Objection{
        sharedPhrase(bytes, own),
        site.optIns.sharedBytes == 0
            ? "it may have 49,152 in all, since this file never opts in to more"
            : format("this file opts in to only {0}", grouped(site.optIns.sharedBytes))};
  if (const uint32_t blocks = leastVolume(clusterOf(site, code));
      blocks > kPortableCluster && blocks <= kLargestCluster && !site.optIns.hasLargeClusters)
    return Objection{clusterPhrase(clusterOf(site, code)),
                     "it may have 8, since this file never opts in to more"};
  return std::nullopt;
}

std::optional<Objection> toGpu(const model::LaunchSite &site, const model::Kernel &code,
                               const model::Target &target, const model::Target &gpu) {
  const model::LaunchConfiguration &launch = site.configuration;
  const uint32_t bytes = launch.sharedBytes.value_or(0);
  const uint32_t own = staticShared(code, target);
  if (const std::optional<uint32_t> most = bytes == 0 ? std::nullopt : mostSharedBytes(gpu);
      most && uint64_t{bytes} + own > *most)
    return Objection{sharedPhrase(bytes, own), format("a block can have {0}", grouped(*most))};
  if (isNvidia(gpu) && gpu.sm < 90 && leastVolume(launch.cluster) > 1)
    return Objection{clusterPhrase(launch.cluster), "there are no clusters before sm_90"};
  return std::nullopt;
}

bool hasZeroExtent(const model::LaunchSite &site) {
  return leastVolume(site.configuration.grid) == 0 || leastVolume(site.configuration.block) == 0;
}

std::optional<uint32_t> mostSharedBytes(const model::Target &gpu) {
  if (!isNvidia(gpu)) {
    if (gpu.processor.starts_with("gfx125"))
      return 320 * kKiB;
    return (gpu.processor == "gfx950" ? 160 : 64) * kKiB;
  }
  static const std::map<uint32_t, uint32_t> kKiBBySm = {
      {70, 96},  {72, 96},   {75, 64},   {80, 163},  {86, 99},   {87, 163}, {89, 99},
      {90, 227}, {100, 227}, {101, 227}, {103, 227}, {110, 227}, {120, 99}, {121, 99}};
  if (gpu.sm < 70)
    return kSharedWithoutOptIn;
  const auto found = kKiBBySm.find(gpu.sm);
  return found == kKiBBySm.end() ? std::nullopt : std::optional(found->second * kKiB);
}

} // namespace kernlink::rules
