// Host machine code -> what each module registers. The input is never loaded or run: we
// interpret its constructors, with "unknown" for every value that the file does not fix.
#pragma once

#include "host/machine/host_file.h"
#include "model/binary.h"

namespace kernlink::host {

/// What a wrapper holds if its images were moved to AMD's kpack archives.
struct KpackKey {
  ByteView reference; ///< To the end of the file.
  uint32_t index;
};

struct HostModule {
  /// Where its images are in the file. Nothing if they are not in it, or are in the sections of
  /// an object that awaits the device link.
  std::optional<uint64_t> imagesOffset = {};
  model::Module module = {}; ///< Without images.
  std::optional<KpackKey> kpack = {};
};

struct HostSide {
  std::vector<HostModule> modules = {};
  std::vector<model::NullLaunch> nullLaunches = {};
  uint64_t unresolvedCalls = 0;
  /// The image sets that have a wrapper, but that no constructor was seen to register.
  std::vector<std::optional<uint64_t>> unregisteredOffsets = {};
  std::vector<KpackKey> unregisteredKeys = {};
  std::vector<model::Unread> unchecked = {};
  std::vector<model::LaunchSite> launches = {};
  std::vector<model::StrayAddress> strayAddresses = {};
  bool asksAboutGpu = false;

  model::DeviceLinkPart deviceLink = {};
  std::vector<model::SharedFunction> sharedFunctions = {};
};

/// Runs the work on this thread, and at once on any others that are free. Returns when all are
/// done.
using ShareWork = std::function<void(llvm::function_ref<void()>)>;

struct Options {
  bool followsLaunches = true; ///< Those with no kernel are found in any case.
  bool meetsOtherFiles = false;
  ShareWork share = [](llvm::function_ref<void()> work) { work(); };
};

/// Whether the sections show any sign of registration. If not, there is nothing to recover.
bool hasRegistration(llvm::ArrayRef<elf::Section> sections);

/// Never fails: what could not be recovered is in `unchecked`.
HostSide recover(const HostFile &file, const Options &options, model::NamePool &names);

} // namespace kernlink::host
