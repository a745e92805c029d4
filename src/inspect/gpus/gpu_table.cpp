#include "inspect/gpus/gpu_table.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {
namespace {

constexpr const char *kPtxIsa = "NVIDIA, Parallel Thread Execution ISA, 'PTX Release History'; "
                                "last drivers from NVIDIA's Unix deprecation schedule";
constexpr const char *kGpuOperator = "NVIDIA GPU Operator, 'Platform Support': HGX B200 needs 570";
constexpr const char *kRubinNotes = "GCC's nvptx patches and the nvCOMPDx release notes";
constexpr const char *kClr =
    "LLVM's AMDGPU guide; first releases from rocclr/device/device.cpp and tests/runtimes";
constexpr const char *kAmdgpuUsage = "https://llvm.org/docs/AMDGPUUsage.html";

using enum Architecture::Kind;

// clang-format off
constexpr auto kArchitectures = std::to_array<Architecture>({
    {30,  "Kepler",        "GTX 680",            0,   470, Card,  false, kPtxIsa},
    {35,  "Kepler",        "K40",                0,   470, Card,  false, kPtxIsa},
    {37,  "Kepler",        "K80",                0,   470, Card,  false, kPtxIsa},
    {50,  "Maxwell",       "GTX 750",            0,   580, Card,  true,  kPtxIsa},
    {52,  "Maxwell",       "GTX 980",            0,   580, Card,  true,  kPtxIsa},
    {53,  "Jetson Nano",   "Nano, TX1",          0,   0,   Tegra, false, kPtxIsa},
    {60,  "Pascal",        "P100",               0,   580, Card,  true,  kPtxIsa},
    {61,  "Pascal",        "GTX 1080",           0,   580, Card,  true,  kPtxIsa},
    {62,  "Jetson TX2",    "TX2",                0,   0,   Tegra, false, kPtxIsa},
    {70,  "Volta",         "V100",               0,   580, Card,  true,  kPtxIsa},
    {72,  "Jetson Xavier", "AGX Xavier",         0,   0,   Tegra, false, kPtxIsa},
    {75,  "Turing",        "T4, RTX 2080",       100, 0,   Card,  true,  kPtxIsa},
    {80,  "Ampere",        "A100",               110, 0,   Card,  true,  kPtxIsa},
    {86,  "Ampere",        "A10, RTX 3090",      111, 0,   Card,  true,  kPtxIsa},
    {87,  "Jetson Orin",   "AGX Orin",           114, 0,   Tegra, true,  kPtxIsa},
    {88,  "Tegra",         "",                   130, 0,   Tegra, false, kPtxIsa},
    {89,  "Ada",           "L4, L40S, RTX 4090", 118, 0,   Card,  true,  kPtxIsa},
    {90,  "Hopper",        "H100, H200",         118, 0,   Card,  true,  kPtxIsa},
    {100, "Blackwell",     "B200",               128, 0,   Card,  true,  kGpuOperator},
    {101, "Jetson Thor",   "AGX Thor",           127, 0,   Tegra, false, kPtxIsa},
    {103, "Blackwell",     "B300",               129, 0,   Card,  true,  kPtxIsa},
    {107, "Rubin",         "",                   134, 0,   Card,  true,  kRubinNotes},
    {110, "Jetson Thor",   "AGX Thor",           130, 0,   Tegra, true,  kPtxIsa},
    {120, "Blackwell",     "RTX 5090",           128, 0,   Card,  true,  kPtxIsa},
    {121, "Blackwell",     "DGX Spark",          129, 0,   Grace, true,  kPtxIsa},
});

constexpr auto kAmdProcessors = std::to_array<AmdProcessor>({
    {"gfx900",  "GCN 5",    "MI25",          0,  0,  true,  kClr},
    {"gfx906",  "GCN 5",    "MI50",          0,  0,  true,  kClr},
    {"gfx908",  "CDNA",     "MI100",         0,  0,  true,  kClr},
    {"gfx909",  "GCN 5",    "",              65, kNoRocm, false, kClr},
    {"gfx90a",  "CDNA 2",   "MI210, MI250X", 0,  0,  true,  kClr},
    {"gfx942",  "CDNA 3",   "MI300X",        57, 57, true,  kClr},
    {"gfx950",  "CDNA 4",   "MI355X",        70, 70, true,  kClr},
    {"gfx1010", "RDNA",     "RX 5700",       0,  0,  false, kClr},
    {"gfx1011", "RDNA",     "V520",          0,  0,  false, kClr},
    {"gfx1012", "RDNA",     "RX 5500",       0,  0,  false, kClr},
    {"gfx1030", "RDNA 2",   "RX 6800",       0,  0,  true,  kClr},
    {"gfx1031", "RDNA 2",   "RX 6700",       0,  0,  false, kClr},
    {"gfx1032", "RDNA 2",   "RX 6600",       0,  0,  false, kClr},
    {"gfx1033", "RDNA 2",   "Steam Deck",    0,  0,  false, kClr},
    {"gfx1034", "RDNA 2",   "RX 6500",       0,  0,  false, kClr},
    {"gfx1035", "RDNA 2",   "Radeon 680M",   0,  0,  false, kClr},
    {"gfx1036", "RDNA 2",   "",              53, 57, false, kClr},
    {"gfx1100", "RDNA 3",   "RX 7900",       53, 57, true,  kClr},
    {"gfx1101", "RDNA 3",   "RX 7800",       53, 57, true,  kClr},
    {"gfx1102", "RDNA 3",   "RX 7600",       53, 57, true,  kClr},
    {"gfx1103", "RDNA 3",   "Radeon 780M",   53, 57, false, kClr},
    {"gfx1150", "RDNA 3.5", "Radeon 890M",   61, 61, true,  kClr},
    {"gfx1151", "RDNA 3.5", "Strix Halo",    61, 61, true,  kClr},
    {"gfx1152", "RDNA 3.5", "Radeon 860M",   64, 64, false, kClr},
    {"gfx1153", "RDNA 3.5", "",              64, 64, false, kClr},
    {"gfx1200", "RDNA 4",   "RX 9060",       62, 62, true,  kClr},
    {"gfx1201", "RDNA 4",   "RX 9070",       62, 62, true,  kClr},
    {"gfx1250", "gfx12.5",  "",              70, kNoRocm, false, kClr},
    {"gfx1251", "gfx12.5",  "",              70, kNoRocm, false, kClr},
});

struct GenericTarget {
  llvm::StringLiteral name;
  llvm::StringLiteral processors;
  const char *source;
};

constexpr auto kGenericTargets = std::to_array<GenericTarget>({
    {"gfx9-generic",    "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c", kAmdgpuUsage},
    {"gfx9-4-generic",  "gfx942 gfx950", kAmdgpuUsage},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013", kAmdgpuUsage},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", kAmdgpuUsage},
    {"gfx11-generic",   "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153", kAmdgpuUsage},
    {"gfx12-generic",   "gfx1200 gfx1201", kAmdgpuUsage},
    {"gfx12-5-generic", "gfx1250 gfx1251", "ROCr's ISA names, as rocminfo prints them"},
});
// clang-format on

} // namespace

llvm::ArrayRef<Architecture> architectures() { return kArchitectures; }
llvm::ArrayRef<AmdProcessor> amdProcessors() { return kAmdProcessors; }

const Architecture *findArchitecture(uint32_t sm) {
  const auto *found = std::ranges::find(kArchitectures, sm, &Architecture::sm);
  return found == kArchitectures.end() ? nullptr : found;
}

const AmdProcessor *findProcessor(llvm::StringRef name) {
  const auto *found =
      llvm::find_if(kAmdProcessors, [&](const AmdProcessor &row) { return row.name == name; });
  return found == kAmdProcessors.end() ? nullptr : found;
}

bool isTegra(uint32_t sm) {
  const Architecture *architecture = findArchitecture(sm);
  return architecture && architecture->kind == Tegra;
}

llvm::StringRef generationOf(const model::Target &gpu) {
  if (const Architecture *architecture = findArchitecture(gpu.sm))
    return architecture->generation;
  const AmdProcessor *processor = findProcessor(gpu.processor);
  return processor ? llvm::StringRef(processor->generation) : "";
}

llvm::StringRef examplesOf(const model::Target &gpu) {
  if (const Architecture *architecture = findArchitecture(gpu.sm))
    return architecture->examples;
  const AmdProcessor *processor = findProcessor(gpu.processor);
  return processor ? llvm::StringRef(processor->examples) : "";
}

model::Cpu cpuOf(const model::Target &gpu) {
  const Architecture *architecture = findArchitecture(gpu.sm);
  return architecture && architecture->kind != Card ? model::Cpu::Arm : model::Cpu::Unspecified;
}

llvm::SmallVector<llvm::StringRef> genericMembers(llvm::StringRef processor) {
  for (const GenericTarget &generic : kGenericTargets)
    if (generic.name == processor)
      return llvm::to_vector(llvm::split(generic.processors, ' '));
  return {};
}

std::vector<model::Target> commonGpus(model::Vendor vendor) {
  std::vector<model::Target> gpus;
  if (vendor == model::Vendor::Nvidia) {
    for (const Architecture &architecture : kArchitectures)
      if (architecture.isCommon)
        gpus.push_back({.sm = architecture.sm});
  } else {
    for (const AmdProcessor &processor : kAmdProcessors)
      if (processor.isCommon)
        gpus.push_back({.vendor = vendor, .processor = processor.name.str()});
  }
  return gpus;
}

model::Target gpuOf(const model::Target &target) {
  model::Target gpu = target;
  gpu.suffix = model::Suffix::None;
  gpu.isVirtual = false;
  if (const auto members = genericMembers(target.processor); !members.empty())
    gpu.processor = members.front().str();
  return gpu;
}

} // namespace kernlink::gpus
