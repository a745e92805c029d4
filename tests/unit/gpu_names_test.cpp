#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/gpu_names.h"
#include "inspect/gpus/gpu_table.h"
#include "inspect/gpus/native.h"
#include "inspect/gpus/products.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <fstream>

namespace kernlink::gpus {
namespace {

std::string gpusIn(llvm::StringRef text) {
  llvm::Expected<std::vector<Machine>> gpus = parseGpus(text);
  if (!gpus)
    return llvm::toString(gpus.takeError());
  return llvm::join(
      llvm::map_range(*gpus, [](const Machine &machine) { return machine.gpu.name(); }), " ");
}

std::string driverIn(llvm::StringRef text, std::optional<model::Vendor> vendor = std::nullopt) {
  llvm::Expected<Driver> driver = parseDriver(text, vendor);
  return driver ? driver->name() : llvm::toString(driver.takeError());
}

TEST(GpuNames, EverySpellingOfOneGpu) {
  for (const char *text : {"sm_90",
                           "SM90",
                           "sm-90",
                           "sm 90",
                           "90",
                           "9.0",
                           " 9.0a ",
                           "sm_90a",
                           "compute_90",
                           "90-real",
                           "9.0+PTX",
                           "H100",
                           "h100-sxm5-80gb",
                           "NVIDIA H100 80GB HBM3",
                           "GH200",
                           "Hopper",
                           "'9.0'",
                           "GPU 0: NVIDIA H200 (UUID: GPU-a100b200)",
                           "H 100",
                           "H100 80 GB",
                           "H100 PCIe 5.0",
                           "Hopper H100"})
    EXPECT_EQ(gpusIn(text), "sm_90") << text;
}

TEST(GpuNames, ProductsThatLookAlike) {
  for (const auto &[text, gpu] : std::initializer_list<std::pair<const char *, const char *>>{
           {"rtx 4090", "sm_89"},
           {"RTX4090", "sm_89"},
           {"4090", "sm_89"},
           {"NVIDIA GeForce RTX 3090 Ti", "sm_86"},
           {"A100-SXM4-40GB", "sm_80"},
           {"A10G", "sm_86"},
           {"RTX A6000", "sm_86"},
           {"Quadro RTX 6000", "sm_75"},
           {"Quadro RTX A6000", "sm_86"},
           {"CDNA3", "gfx942"},
           {"RDNA 3.5", "gfx1150 gfx1151 gfx1152 gfx1153"},
           {"NVIDIA RTX 6000 Ada Generation", "sm_89"},
           {"RTX PRO 6000 Blackwell", "sm_120"},
           {"Tesla T4", "sm_75"},
           {"L40S", "sm_89"},
           {"Jetson Orin Nano", "sm_87"},
           {"10.0", "sm_100"},
           {"MI300X", "gfx942"},
           {"AMD Instinct MI250X", "gfx90a"},
           {"Radeon RX 7900 XTX", "gfx1100"},
           {"mi250x:xnack+", "gfx90a:xnack+"},
           {"GFX90A:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"},
           {"amdgcn-amd-amdhsa--gfx942", "gfx942"}})
    EXPECT_EQ(gpusIn(text), gpu) << text;
}

TEST(GpuNames, ASuffixCanMeanAnotherChip) {
  for (const auto &[text, gpu] : std::initializer_list<std::pair<const char *, const char *>>{
           {"RX 7700S", "gfx1102"},
           {"Radeon RX 7700 XT", "gfx1101"},
           {"RX 6800M", "gfx1031"},
           {"rx6800s", "gfx1032"},
           {"GTX 960M", "sm_50"},
           {"GTX 960", "sm_52"},
           {"Quadro M2000M", "sm_50"},
           {"RTX 3050 A Laptop GPU", "sm_89"},
           {"GeForce MX450", "sm_75"},
           {"RTX A1000 6GB Laptop GPU", "sm_86"},
           {"T1200", "sm_75"},
           {"MI308X", "gfx942"},
           {"AMD Radeon 760M Graphics", "gfx1103"},
           {"GTX 780M", "sm_30"},
           {"Tesla V100S-PCIE-32GB", "sm_70"},
           {"GRID A100D-40C", "sm_80"},
           {"8x H100 NVL", "sm_90"},
           {"NVIDIA H100 80GB HBM3 MIG 1g.10gb", "sm_90"},
           {"NVIDIA GH200 144G HBM3e", "sm_90"},
           {"RTX 4070 Ti SUPER", "sm_89"},
           {"Quadro T2000 with Max-Q Design", "sm_75"},
           {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "sm_120"},
           {"Jetson AGX Orin 64GB Developer Kit", "sm_87"},
           {"AMD Radeon(TM) PRO W7900 Dual Slot", "gfx1100"},
           {"Rubin", "sm_107"},
           {"RDNA 2", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"}})
    EXPECT_EQ(gpusIn(text), gpu) << text;
  for (const char *text :
       {"p4d.24xlarge", "a2-highgpu-1g", "CDNA 5", "RDNA 5", "RX 6900M", "GeForce 780M",
        "Radeon HD 7700M", "GTX 960 Mobile", "H100 H900", "RTX PRO 7000", "A100Z"})
    EXPECT_TRUE(gpusIn(text).starts_with("unknown GPU")) << text << ": " << gpusIn(text);
}

TEST(GpuNames, SomeComeWithAnArmCpu) {
  for (const char *text : {"GH200", "Grace Hopper", "GB200 NVL72", "DGX Spark", "sm_87", "Thor"})
    EXPECT_EQ(llvm::cantFail(parseGpus(text)).back().cpu, model::Cpu::Arm) << text;
  for (const char *text : {"H100", "9.0", "B200", "Blackwell"})
    EXPECT_EQ(llvm::cantFail(parseGpus(text)).back().cpu, model::Cpu::Unspecified) << text;
}

TEST(GpuNames, Lists) {
  for (const char *text : {"8.0;8.6+PTX", "8.0 8.6+PTX", "80-real;86", "sm_80, sm_86", "A100 A40",
                           "8.0\r\n8.6\r\n", "A100,rtx 3090;", "A100/A40", "8.0|8.6",
                           "A100 and RTX 3090", "sm_80 A40", "8.0 RTX 3090", "Ampere"})
    EXPECT_EQ(gpusIn(text), "sm_80 sm_86") << text;
  for (const char *text :
       {"RTX 3080 RTX 4090", "RTX 3080 4090", "RTX 3080/4090", "RTX 3090 RTX 6000 Ada"})
    EXPECT_EQ(gpusIn(text), "sm_86 sm_89") << text;
  EXPECT_EQ(gpusIn("gfx1100 MI300X"), "gfx1100 gfx942");
  EXPECT_TRUE(gpusIn("all-major").starts_with("'all-major' depends on the toolkit"));
  EXPECT_TRUE(gpusIn("90;Native").starts_with("'native' cannot be part of a list"));
}

TEST(GpuNames, AsOtherToolsSpellThem) {
  for (const auto &[text, gpu] : std::initializer_list<std::pair<const char *, const char *>>{
           {"gpu:a100:4", "sm_80"},
           {"gpu:h100:2(S:0-1),gpu:tesla_t4:1(IDX:0,2)", "sm_90 sm_75"},
           {"gres/gpu:a100_3g.20gb=1", "sm_80"},
           {"--gres=gpu:mi250x:8", "gfx90a"},
           {"v100:2", "sm_70"},
           {"gpu:v100-32:8,shard:v100-32:16", "sm_70"},
           {"TU102 [GeForce RTX 2080 Ti Rev. A]", "sm_75"},
           {"Strix Halo [Radeon Graphics / Radeon 8050S Graphics]", "gfx1151"},
           {"Radeon RX 7900 XT/7800 XT", "gfx1100 gfx1101"},
           {"[8, 6]", "sm_86"},
           {"TORCH_CUDA_ARCH_LIST=\"8.0 9.0\"", "sm_80 sm_90"},
           {"Tesla-T4-SHARED", "sm_75"},
           {"nvidia-h100-mega-80gb", "sm_90"},
           {"nvidia.com/gpu.product=NVIDIA-RTX-6000-Ada-Generation", "sm_89"},
           {"AMD INSTINCT MI250 (MCM) OAM AC MBA", "gfx90a"},
           {"Aldebaran/MI200 [Instinct MI210]", "gfx90a"},
           {"03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Navi 31 "
            "[Radeon RX 7900 XT/7900 XTX] (rev c8)",
            "gfx1100"},
           {"07:00.0 3D controller [0302]: NVIDIA Corporation GA100 [A100 SXM4 40GB] [10de:20b0]\n"
            "08:00.0 3D controller: NVIDIA Corporation TU104GL [Tesla T4] (rev a1)",
            "sm_80 sm_75"},
           {"(8, 6)", "sm_86"},
           {"['sm_80', 'compute_90']", "sm_80 sm_90"},
           {"Turing;Ampere+PTX", "sm_75 sm_80 sm_86"},
           {"_CudaDeviceProperties(name='X', major=8, minor=9, total_memory=1MB)", "sm_89"},
           {"_CudaDeviceProperties(name='X', major=9, minor=0, gcnArchName='gfx90a:xnack-', a=1)",
            "gfx90a:xnack-"}})
    EXPECT_EQ(gpusIn(text), gpu) << text;
  for (const char *text : {"gpu:4", "gpu:big:4", "(8, 1)", "Navi 99 [Radeon RX 99900]"})
    EXPECT_TRUE(gpusIn(text).starts_with("unknown GPU")) << text << ": " << gpusIn(text);
}

TEST(GpuNames, UnknownOnesGetTheNearest) {
  EXPECT_NE(gpusIn("sm_91").find("sm_90"), std::string::npos);
  EXPECT_NE(gpusIn("RTX 4099").find("RTX 4090"), std::string::npos);
  for (const char *text : {"H1000", "gfx90z", "gfx90a:xnack", "9", "8.0;nine", "8.10",
                           "MI250X:xnack", "8.0 9.9", "H100 sm_91"})
    EXPECT_TRUE(gpusIn(text).starts_with("unknown GPU")) << text;
}

TEST(GpuNames, EveryRowOfTheTablesHasASourceAndIsFound) {
  for (const Products &row : products()) {
    EXPECT_STRNE(row.source, "");
    for (const llvm::StringRef name : llvm::split(row.names, ','))
      EXPECT_EQ(gpusIn(name), row.target.str()) << name.str();
  }
  for (const Architecture &row : architectures())
    EXPECT_STRNE(row.source, "");
}

TEST(DriverNames, Spellings) {
  for (const char *text : {"535", "r535", "R535", "535.x", "12.2", "CUDA 12.2", "cuda-12.2.1",
                           "cu122", "12020", " v535\r\n"})
    EXPECT_EQ(driverIn(text), "535") << text;
  EXPECT_EQ(driverIn("Driver Version: 535.104.05"), "535.104.05");
  EXPECT_EQ(driverIn("driver_version\n535.104.05\r\n535.104.05\n"), "535.104.05");
  for (const char *text : {"6.2", "ROCm 6.2", "rocm-6.2.4", "6.2.4-139"})
    EXPECT_EQ(driverIn(text), "ROCm 6.2") << text;
}

TEST(DriverNames, NoNumberIsMadeUp) {
  EXPECT_EQ(driverOfCuda(134).name(), "newer than 610");
  EXPECT_EQ(driverIn("13.4"), "for CUDA 13.4");
  EXPECT_GE(llvm::cantFail(parseDriver("13.4", {})), driverOfCuda(134));
  EXPECT_LT(llvm::cantFail(parseDriver("13.4", {})), driverOfCuda(135));
  EXPECT_GE(llvm::cantFail(parseDriver("540.4.0", {})), driverOfCuda(126));
}

TEST(DriverNames, AmbiguousOrWrongOnesSaySo) {
  EXPECT_NE(driverIn("10.2").find("could be CUDA or ROCm"), std::string::npos);
  EXPECT_EQ(driverIn("10.2", model::Vendor::Nvidia), "440");
  EXPECT_EQ(driverIn("10.2", model::Vendor::Amd), "ROCm 10.2");
  for (const char *text : {"", "latest", "535.104.05.1", "12,2", "11.9", "53", "124"})
    EXPECT_TRUE(driverIn(text).starts_with("--driver")) << text;
}

TEST(NativeGpus, AmdTopology) {
  const std::filesystem::path nodes = std::filesystem::path(testing::TempDir()) / "kernlink-nodes";
  for (const auto &[node, version] : {std::pair{"0", 0}, {"1", 90010}, {"2", 110001}}) {
    std::filesystem::create_directories(nodes / node);
    std::ofstream(nodes / node / "properties")
        << "simd_count 4\ngfx_target_version " << version << "\n";
  }
  const std::vector<model::Target> gpus = llvm::cantFail(amdGpusIn(nodes.string()));
  setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0", 1);
  setenv("HSA_OVERRIDE_GFX_VERSION_2", "9.0.10", 1);
  const std::vector<model::Target> overridden = llvm::cantFail(amdGpusIn(nodes.string()));
  setenv("HSA_OVERRIDE_GFX_VERSION", "gfx1030", 1);
  EXPECT_NE(llvm::toString(amdGpusIn(nodes.string()).takeError()).find("such as 10.3.0"),
            std::string::npos);
  unsetenv("HSA_OVERRIDE_GFX_VERSION");
  unsetenv("HSA_OVERRIDE_GFX_VERSION_2");
  std::filesystem::remove_all(nodes);
  EXPECT_EQ(overridden.at(0).name(), "gfx1030");
  EXPECT_EQ(overridden.at(1).name(), "gfx90a");
  ASSERT_EQ(gpus.size(), 2U);
  EXPECT_EQ(gpus[0].name(), "gfx90a");
  EXPECT_EQ(gpus[1].name(), "gfx1101");
}

TEST(NativeGpus, HipSeesOnlyTheVisibleOnes) {
  const std::filesystem::path nodes = std::filesystem::path(testing::TempDir()) / "kernlink-hidden";
  for (const auto &[node, version] : {std::pair{"0", 0}, {"1", 90010}, {"2", 110001}}) {
    std::filesystem::create_directories(nodes / node);
    std::ofstream(nodes / node / "properties")
        << "gfx_target_version " << version << "\nunique_id 25" << node << "\n";
  }
  using Settings = std::initializer_list<std::pair<const char *, const char *>>;
  const auto visibleWith = [&](Settings settings) {
    for (const auto &[name, list] : settings)
      setenv(name, list, 1);
    std::string names;
    for (const model::Target &gpu : llvm::cantFail(amdGpusIn(nodes.string())))
      names += gpu.name() + " ";
    for (const auto &setting : settings)
      unsetenv(setting.first);
    return names;
  };
  EXPECT_EQ(visibleWith({{"CUDA_VISIBLE_DEVICES", "1"}}), "gfx1101 ");
  EXPECT_EQ(visibleWith({{"CUDA_VISIBLE_DEVICES", "1"}, {"HIP_VISIBLE_DEVICES", "0"}}), "gfx90a ");
  EXPECT_EQ(visibleWith({{"ROCR_VISIBLE_DEVICES", "1,0"}, {"HIP_VISIBLE_DEVICES", "0"}}),
            "gfx1101 ");
  EXPECT_EQ(visibleWith({{"ROCR_VISIBLE_DEVICES", "GPU-00000000000000fc"}}), "gfx1101 ");
  EXPECT_EQ(visibleWith({{"HIP_VISIBLE_DEVICES", "0,-1,1"}}), "gfx90a ");
  std::filesystem::remove_all(nodes);
}

} // namespace
} // namespace kernlink::gpus
