// What `diff` concludes.
#pragma once

#include "model/report.h"

#include <array>
#include <set>

namespace kernlink::model {

/// The kinds of change that can fail a release, in the order in which users notice them.
enum class Loss : uint8_t { Gpus, Driver, Hollow, Variables, Files, Targets, Kernels, Layouts };

/// As --fail-on and the JSON spell them.
inline constexpr auto kLossNames =
    std::to_array<std::pair<Loss, const char *>>({{Loss::Gpus, "gpus"},
                                                  {Loss::Driver, "driver"},
                                                  {Loss::Hollow, "stubs"},
                                                  {Loss::Variables, "variables"},
                                                  {Loss::Files, "files"},
                                                  {Loss::Targets, "targets"},
                                                  {Loss::Kernels, "kernels"},
                                                  {Loss::Layouts, "layouts"}});

/// Kernels and variables are mangled and sorted.
struct Difference {
  struct Change {
    std::string subject; ///< A kernel, or a GPU.
    std::string before;
    std::string after;
  };

  std::vector<GpuSupport> lostGpus = {};
  std::vector<GpuSupport> gainedGpus = {};
  std::vector<Change> raisedDrivers = {};
  std::vector<Change> hollowedKernels = {}; ///< With the GPUs on which each works.
  std::vector<std::string> lostVariables = {};
  std::vector<std::string> lostFiles = {};
  std::vector<std::string> gainedFiles = {};
  uint64_t bytesBefore = 0; ///< Of the files with GPU code.
  uint64_t bytesAfter = 0;

  std::vector<std::string> lostTargets = {};
  std::vector<std::string> gainedTargets = {};
  std::vector<std::string> lostKernels = {};
  std::vector<std::string> gainedKernels = {};
  std::vector<Change> narrowedKernels = {}; ///< No longer built for a target that others still are.
  std::vector<Change> changedLayouts = {};
  uint64_t kernels = 0; ///< In either release.

  std::vector<Finding> unread = {};
  /// Not if a side is damaged: what could not be read would show as lost or gained.
  bool isCompared = false;
  std::set<Loss> failures = {}; ///< The losses that it has, and that the user fails on.

  bool has(Loss loss) const {
    using enum Loss;
    return (loss == Gpus && !lostGpus.empty()) || (loss == Driver && !raisedDrivers.empty()) ||
           (loss == Hollow && !hollowedKernels.empty()) ||
           (loss == Variables && !lostVariables.empty()) || (loss == Files && !lostFiles.empty()) ||
           (loss == Targets && !lostTargets.empty()) ||
           (loss == Kernels && !(lostKernels.empty() && narrowedKernels.empty())) ||
           (loss == Layouts && !changedLayouts.empty());
  }

  Verdict verdict() const {
    if (!failures.empty())
      return Verdict::Failed;
    return isCompared && unread.empty() ? Verdict::Ok : Verdict::NotChecked;
  }
};

} // namespace kernlink::model
