// The rules' functions, each in the file of its name. They add to `findings`, and rule_table.cpp
// says when they run and what id their findings get.
#pragma once

#include "inspect/answer/trial.h"
#include "inspect/link/meetings.h"
#include "inspect/rules/linking/link_records.h"
#include "inspect/rules/rules.h"
#include "inspect/rules/runtime_errors.h"
#include "inspect/wording/wording.h"

namespace kernlink::rules {

using Findings = std::vector<model::Finding>;

/// All that is checked together.
struct Inputs {
  llvm::ArrayRef<LinkedFile> files;
  const Question &question;
  ReplacedFunctions replaced = replacedFunctions(files);
  std::vector<RecordedConflict> conflicts = recordedConflicts(files);
};

using FileRule = void(const LinkedFile &file, const Inputs &inputs, Findings &findings);
using GpuRule = void(const Trial &trial, const Inputs &inputs, Findings &findings);
using ProcessRule = void(const Inputs &inputs, Findings &findings);

FileRule absentFromArchives, copiedHandle, deviceLinkedTwice, earlyLaunch, emptyKernel,
    filesDisagree, hollowEverywhere, layoutDiffers, missingAllGpuFiles, missingKernel,
    missingLibrary, missingSymbol, missingVariable, noDeviceLink, stubDriver, unloadable,
    unreadable, unregisteredLaunch, wrongHandle;
GpuRule containerRequirement, driverTooNew, driverTooOld, formatTooNew, hollowKernel, invalidPtx,
    mergedLauncher, missingGpuFiles, noImage, ptxTooNew, resourceLimit, startUpFailure,
    unjudgedBodies, wrongCpu, wrongDriver;
ProcessRule duplicateVariable, interposedKernel, runTimeKernels, splitRuntime;

/// Words a finding for a driver that is older than the GPU itself.
void describeUnknownGpu(const Trial &trial, model::Finding &finding);

/// A part of resource-limit.
void launchLimits(const Trial &trial, Findings &findings);

} // namespace kernlink::rules
