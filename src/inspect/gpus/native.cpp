#include "inspect/gpus/native.h"

#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/nvidia_smi.h"
#include "support/error.h"
#include "support/input_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VersionTuple.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace kernlink::gpus {
namespace {

/// ROCm takes a GPU to be what this variable says, as MAJOR.MINOR.STEPPING (libhsakmt, topology.c).
llvm::Expected<uint32_t> overriddenVersion(uint32_t version, unsigned node) {
  for (const std::string &name :
       {format("HSA_OVERRIDE_GFX_VERSION_{0}", node), std::string("HSA_OVERRIDE_GFX_VERSION")}) {
    const char *text = std::getenv(name.c_str());
    if (!text)
      continue;
    llvm::VersionTuple parts;
    if (parts.tryParse(text) || !parts.getSubminor() || parts.getBuild() || parts.getMajor() > 63 ||
        *parts.getMinor() > 15 || *parts.getSubminor() > 15)
      return fail("{0} is '{1}', but ROCm takes only a version such as 10.3.0", name, text);
    return parts.getMajor() * 10000 + *parts.getMinor() * 100 + *parts.getSubminor();
  }
  return version;
}

uint64_t propertyOf(llvm::StringRef properties, const char *name) {
  uint64_t value = 0;
  llvm::to_integer(properties.split(format("{0} ", name)).second.take_while(llvm::isDigit), value,
                   10);
  return value;
}

/// ROCm's runtime hides cards first, and HIP numbers those that are left (clr, rocdevice.cpp).
std::vector<LocalGpu> visibleToHip(std::vector<LocalGpu> cards) {
  if (const char *list = std::getenv("ROCR_VISIBLE_DEVICES"))
    cards = visibleCards(cards, list);
  for (const char *name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
    if (const llvm::StringRef list = std::getenv(name); !list.empty())
      return visibleCards(cards, list);
  return cards;
}

llvm::Expected<std::vector<Machine>> nvidiaMachines(bool mayBeAbsent) {
  llvm::Expected<std::vector<LocalGpu>> cards = nvidiaCards();
  std::vector<Machine> machines;
  if (!cards && mayBeAbsent) {
    llvm::consumeError(cards.takeError());
    return machines;
  }
  KL_CHECK(within("--gpu native", cards.takeError()));
  const char *list = std::getenv("CUDA_VISIBLE_DEVICES");
  for (const LocalGpu &card : list ? visibleCards(*cards, list) : *cards)
    machines.push_back(card.machine);
  return machines;
}

llvm::Error noGpuFound() {
  std::string settings;
  for (const char *name : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"})
    if (const char *list = std::getenv(name))
      settings += format(" {0}='{1}'", name, list);
  if (!settings.empty())
    return fail("--gpu native found no GPU that is visible with{0}", settings);
  return fail("--gpu native found no GPU: nvidia-smi lists none, and neither does /sys/class/kfd");
}

} // namespace

llvm::Expected<std::vector<model::Target>> amdGpusIn(const llvm::Twine &topologyNodes) {
  std::vector<LocalGpu> cards;
  for (unsigned node = 0; llvm::sys::fs::exists(topologyNodes + "/" + llvm::Twine(node)); ++node) {
    const std::string properties =
        readFileOrNothing(topologyNodes + "/" + llvm::Twine(node) + "/properties");
    // 90010 is major 9, minor 0, stepping 10: gfx90a. A CPU has 0.
    uint32_t version = propertyOf(properties, "gfx_target_version");
    if (version == 0)
      continue;
    KL_TRY(version, overriddenVersion(version, node));
    const model::Target gpu{.vendor = model::Vendor::Amd,
                            .processor = format("gfx{0}{1:x-}{2:x-}", version / 10000,
                                                version / 100 % 100, version % 100)};
    cards.push_back({{gpu}, {format("GPU-{0:x-16}", propertyOf(properties, "unique_id"))}});
  }
  std::vector<model::Target> gpus;
  for (const LocalGpu &card : visibleToHip(std::move(cards)))
    gpus.push_back(card.machine.gpu);
  return gpus;
}

llvm::Expected<std::vector<Machine>> nativeMachines() {
  const char *rocm = std::getenv("ROCM_PATH");
  const char *xnack = std::getenv("HSA_XNACK");
  const std::string version =
      readFileOrNothing(llvm::Twine(rocm ? rocm : "/opt/rocm") + "/.info/version");
  KL_TRY(const std::vector<model::Target> amdGpus, amdGpusIn("/sys/class/kfd/kfd/topology/nodes"));
  // On a machine with AMD's GPUs alone, an nvidia-smi that came with some package fails too.
  KL_TRY(std::vector<Machine> machines,
         nvidiaMachines(!amdGpus.empty() && !llvm::sys::fs::exists("/proc/driver/nvidia")));
  for (const auto [index, found] : llvm::enumerate(amdGpus)) {
    model::Target gpu = found;
    if (xnack)
      gpu.xnack = llvm::StringRef(xnack) == "1" ? model::Feature::On : model::Feature::Off;
    machines.push_back({gpu, llvm::expectedToOptional(parseDriver("rocm" + version, gpu.vendor))});
    machines.back().earlierGpus = llvm::ArrayRef(amdGpus).take_front(index);
    machines.back().laterGpus = llvm::ArrayRef(amdGpus).drop_front(index + 1);
  }
  if (machines.empty())
    return noGpuFound();
  const bool isArm = llvm::Triple(llvm::sys::getProcessTriple()).isAArch64();
  for (Machine &machine : machines)
    machine.cpu = isArm ? model::Cpu::Arm : cpuOf(machine.gpu);
  return machines;
}

} // namespace kernlink::gpus
