#include "inspect/rules/rule_table.h"

namespace kernlink::rules {

llvm::ArrayRef<Rule> allRules() {
  using enum model::Obstacle;
  // clang-format off
  static constexpr auto kRules = std::to_array<Rule>({
    {{"unreadable", "A part of the input could not be read, so nothing is known about it.",
      "Check the linked file instead of link-time IR. If the part does not matter, accept it in a "
      "baseline."},
     Unread, unreadable, unjudgedBodies},
    {{"missing-kernel", "Host code registers a kernel that is in no device image.",
      "Take the kernel and its types out of #if __CUDA_ARCH__, or compile with kernlink-cc, which "
      "repairs the numbering of lambdas."},
     Fault, missingKernel},
    {{"missing-variable", "A device variable is in no image, or has another size there.",
      "Declare the variable alike on the host and the device side."},
     Fault, missingVariable},
    {{"unregistered-launch",
      "A launch has no kernel, because only the host side instantiates it.",
      "Move the launch out of #ifndef __CUDA_ARCH__, or instantiate the kernel explicitly."},
     Fault, unregisteredLaunch},
    {{"no-device-link", "Relocatable device code was never device-linked.",
      "Link with nvcc, or with clang++ --offload-link or --hip-link. In CMake, set "
      "CUDA_RESOLVE_DEVICE_SYMBOLS."},
     Fault, noDeviceLink},
    {{"layout-differs", "The parameters of a kernel differ between its images.",
      "Keep per-target macros out of the types of the parameters."},
     Fault, layoutDiffers},
    {{"unloadable", "The loader will refuse the file.",
      "Strip before patchelf, not after. Compile nvcc's files without the host's -flto."},
     Unbound, unloadable},
    {{"early-launch", "A constructor launches a kernel before it is registered.",
      "Launch at first use, or compile with kernlink-cc, which registers first."},
     Unbound, earlyLaunch},
    {{"copied-handle",
      "A program has its own copy of a library's handle, which the library does not register.",
      "Compile the program with -fPIC, or link the library without -Bsymbolic."},
     Unbound, copiedHandle},
    {{"device-linked-twice",
      "One object is device-linked into two files, so one file's image is never registered.",
      "Device-link each object into one file only."},
     Unbound, deviceLinkedTwice},
    {{"wrong-cpu", "The file is for x86-64, and the GPU comes only with an Arm CPU.",
      "Build the file for AArch64."},
     OtherCpu, nullptr, wrongCpu, Scope::NamedGpus},
    {{"driver-too-new", "The driver no longer supports the GPU.",
      "Use the last driver branch that supports the GPU."},
     DroppedGpu, nullptr, driverTooNew, Scope::NamedGpus},
    {{"no-image", "Kernels have no code for a GPU.",
      "If they are meant to run there, add the GPU with -gencode or --offload-arch."},
     NoImage, absentFromArchives, noImage, Scope::Gaps},
    {{"missing-gpu-files", "A library such as rocBLAS lacks the files that it loads for a GPU.",
      "Install the library whole, in a build that has the GPU's files."},
     NoImage, missingAllGpuFiles, missingGpuFiles, Scope::NamedGpus},
    {{"ptx-too-new", "The driver is too old to compile the only PTX that fits the GPU.",
      "Use a newer driver or an older toolkit, or add machine code for the GPU."},
     OldDriver, nullptr, ptxTooNew, Scope::Gaps},
    {{"format-too-new", "The driver is too old for the image, the runtime or the GPU.",
      "Use a newer driver, or build with an older toolkit or format."},
     OldDriver, nullptr, formatTooNew, Scope::Gaps},
    {{"hollow-kernel", "On a GPU, kernels only print a message, fail an assertion or trap.",
      "Build for the target that the #if in their bodies asks for, or never launch them there."},
     Hollow, hollowEverywhere, hollowKernel, Scope::Gaps},
    {{"resource-limit", "A kernel needs more than the GPU has.",
      "Make the kernel need less. Large shared memory must be dynamic."},
     ResourceLimit, nullptr, resourceLimit},
    {{"merged-launcher",
      "Linking merged two host functions, so one file launches a kernel built for other GPUs.",
      "Build the files for the same targets, or make the launching function static."},
     Unbound, nullptr, mergedLauncher},
    {{"interposed-kernel", "Linking gave two kernels one handle.",
      "Hide the handles, build the modules for the same targets, or link without --icf=all."},
     None, nullptr, nullptr, {}, interposedKernel},
    {{"duplicate-variable",
      "Two files of one process each have their own copy of a device variable.",
      "Put the variable and all device code that uses it into one device link."},
     None, nullptr, nullptr, {}, duplicateVariable},
    {{"split-runtime",
      "Files that each have their own static runtime share a function that calls it.",
      "Link with -cudart shared, or compile with -fvisibility=hidden."},
     None, nullptr, nullptr, {}, splitRuntime},
  });
  // clang-format on
  return kRules;
}

} // namespace kernlink::rules
