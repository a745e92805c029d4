#pragma once

#include "inspect/answer/tally.h"
#include "inspect/link/linked_file.h"

namespace kernlink::rules {

/// Why a kernel that works on some GPU does not work on this one. docs/answers.md has the signs.
enum class Gap : uint8_t {
  None,
  Alternative, ///< It is meant for other GPUs.
  Guarded,     ///< An #if, or an `a` or `f` target, keeps it from this one.
  // These make the answer partly.
  NeedsNewer,
  LeftOut,
  MeantForIt,
  TooNew, ///< For the driver.
};

/// What the targets of a module say, none of which fits.
Gap gapByTargets(llvm::ArrayRef<model::Image> images, const model::Target &gpu);

struct TriedLaunch : Launch {
  Gap gap = Gap::None;
  /// The file does not count on its image, so what driver that needs does not matter.
  bool isSpare = false;

  bool isRealGap() const { return gap >= Gap::NeedsNewer; }
  /// What keeps it from working.
  model::Obstacle obstacle() const;
};

/// The launches of one file on one machine, and the answer that they add up to.
struct Trial {
  Trial(const LinkedFile &file, const gpus::Machine &machine, bool isNamed);

  /// Whether that obstacle is why the answer is no.
  bool failsFor(model::Obstacle cause) const {
    return answer == model::Answer::No && obstacle == cause;
  }
  bool isDriverTooNew() const;
  /// The GPU comes with an Arm CPU, and the file is for x86-64.
  bool isForOtherCpu() const;
  /// In a file that otherwise runs, a module in which an old HIP runtime looks in vain for this
  /// GPU's code as it starts; or null.
  const LinkedModule *foreignHipModule() const;

  const LinkedFile &file;
  const gpus::Machine asked;
  gpus::Machine machine; ///< With the driver or runtime that the file brings, where that serves.
  bool isNamed;          ///< The user asked about this GPU.
  std::vector<TriedLaunch> launches;

  Tally tally;
  model::Answer answer = model::Answer::Yes;
  model::Obstacle obstacle = model::Obstacle::None; ///< NoImage, Hollow, OldDriver or Unread.
  bool restsOnUnjudgedBodies = false;
};

} // namespace kernlink::rules
