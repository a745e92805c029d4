// Describes the two sides of one source so that they can be compared, from the files that nvcc's
// front ends leave.
#pragma once

#include "launcher/nvcc/device_side.h"
#include "launcher/nvcc/host_side.h"
#include "launcher/nvcc/listing.h"
#include "launcher/nvcc/real_offsets.h"
#include "launcher/nvcc/reconcile.h"
#include "launcher/nvcc/sides.h"
#include "process/workspace.h"

namespace kernlink::nvcc {

class Comparison {
public:
  using Runner = llvm::function_ref<process::Outcome(const Words &)>;

  Comparison(const Listing &listing, const Unit &unit, PreprocessedFiles &texts,
             process::Scratch &scratch);

  /// Each gives a command to run, and after its outcome the next, until it gives none. The host's
  /// needs cudafe++ and Unit::stubWriter to be done, and a device's needs its own front end.
  std::optional<Words> probeHost(const process::Outcome *previous);
  std::optional<Words> probeDevice(size_t which, const process::Outcome *previous);
  bool isReady() const { return probesDone >= 1 + devices.size(); }

  /// Gives none if a side could not be read. It may have to run a probe again.
  std::optional<Sides> finish(Runner run);
  /// Empty if the sides cover everything.
  const std::string &whyUnverified() const { return obstacle; }

private:
  /// A parameter or variable that both sides have.
  struct Value {
    const manifest::Entity &entity;
    const manifest::Member &onHost;
    manifest::Member &onDevice;
    bool isEmpty = false;
    uint64_t realBits = 0;
  };

  struct Device {
    size_t step = 0;
    std::string target;
    std::string object;
    std::set<std::string> widened = {};
    std::optional<DeviceSide> side = {};
    /// Its layouts that have nvcc's real offsets.
    std::set<uint64_t> measured = {};
  };

  llvm::Expected<std::optional<Words>> startHostProbe(const ProbeExtras &extras);
  llvm::Expected<std::optional<Words>> advanceHost(const process::Outcome *previous);
  llvm::Expected<std::optional<Words>> advanceDevice(Device &device,
                                                     const process::Outcome *previous);
  std::optional<Words> commandOrEnd(llvm::Expected<std::optional<Words>> next);
  void reconcile(size_t which, Runner run);
  void measure(const Device &device, Runner run);
  void holdToRealOffsets(Device &device, const Alignment &alignment, Runner run);
  void forEachValue(DeviceSide &device, llvm::function_ref<void(const Value &)> visit);
  void holdToRealSizes(Device &device);
  void restoreHostNames(const manifest::Manifest &device);
  void adoptDeviceNames(const manifest::Manifest &device);

  const Listing &listing;
  const Unit &unit;
  PreprocessedFiles &texts;
  process::Scratch &scratch;
  /// The host compiler's command, with what its response files hold.
  const Words compile;

  Places places;
  HostProbe hostProbe;
  Words hostCommand;
  std::optional<HostSide> host;
  std::optional<RealOffsets> realOffsets;
  std::vector<Device> devices;
  size_t probesDone = 0;
  std::string obstacle;
};

} // namespace kernlink::nvcc
