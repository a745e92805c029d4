#include "inspect/gpus/products.h"

#include <array>

namespace kernlink::gpus {
namespace {

constexpr const char *kPciIds = "pci.ids and libdrm's amdgpu.ids, by the chip that they name";
constexpr const char *kCudaGpus = "https://developer.nvidia.com/cuda-gpus";
constexpr const char *kProcessorTable = "LLVM's AMDGPU guide, 'Processors', by the name of the APU";

// clang-format off
constexpr auto kProducts = std::to_array<Products>({
    {"sm_30",   "K10, GRID K520, GTX 650, GTX 660, GTX 670, GTX 680, GTX 690, GTX 760", kPciIds},
    {"sm_30",   "GTX 770, GTX 780M, GTX 870M, GTX 880M, GT 650M, GT 750M, K420, K600", kPciIds},
    {"sm_30",   "K2000, K4000, K4200, K5000", kPciIds},
    {"sm_35",   "K20, K20c, K20m, K20s, K20X, K20Xm, K40, K40c, K40d, K40m, K40s, K40st", kPciIds},
    {"sm_35",   "K40t, K5200, K6000, GTX 780, GTX TITAN, GTX TITAN Black, GTX TITAN Z", kPciIds},
    {"sm_35",   "GT 710, GeForce 920M", kPciIds},
    {"sm_37",   "K80", kPciIds},
    {"sm_50",   "M10, GTX 745, GTX 750, GTX 850M, GTX 950M, GTX 960M, GeForce 830M", kPciIds},
    {"sm_50",   "GeForce 840M, 920MX, 930M, 930MX, 940M, 940MX, MX110, MX130, K620", kPciIds},
    {"sm_50",   "K1200, K2200, M500M, M520, M600M, M620, M1000M, M1200, M2000M", kPciIds},
    {"sm_52",   "Tesla M4, Tesla M6, M40, M60, GTX 950, GTX 960, GTX 965M, GTX 970", kPciIds},
    {"sm_52",   "GTX 970M, GTX 980, GTX 980M, GTX TITAN X, M2000, M2200, M3000M, M4000", kPciIds},
    {"sm_52",   "M4000M, M5000, M5000M, M5500, M6000", kPciIds},
    {"sm_53",   "Jetson Nano, TX1", kCudaGpus},
    {"sm_60",   "P100, GP100", kPciIds},
    {"sm_61",   "P4, P6, P10, P40, GT 1010, GT 1030, GTX 1050, GTX 1060, GTX 1070", kPciIds},
    {"sm_61",   "GTX 1080, TITAN Xp, TITAN X Pascal, MX150, MX230, MX250, MX330, MX350", kPciIds},
    {"sm_61",   "P102-100, P104-100, P106-100, P400, P500, P520, P600, P620, P1000", kPciIds},
    {"sm_61",   "P2000, P2200, P3000, P3200, P4000, P4200, P5000, P5200, P6000", kPciIds},
    {"sm_62",   "TX2, TX2i", kCudaGpus},
    {"sm_70",   "V100, V100S, GV100, TITAN V", kPciIds},
    {"sm_72",   "Xavier", kCudaGpus},
    {"sm_75",   "T4, T4G, T10, T40, GTX 1630, GTX 1650, GTX 1660, RTX 2060, RTX 2070", kPciIds},
    {"sm_75",   "RTX 2080, TITAN RTX, MX450, MX550, T400, T400E, T500, T550, T600, T1000", kPciIds},
    {"sm_75",   "T1200, T2000, Quadro RTX 3000, Quadro RTX 4000, Quadro RTX 5000", kPciIds},
    {"sm_75",   "Quadro RTX 6000, Quadro RTX 8000, CMP 30HX, CMP 40HX, CMP 50HX", kPciIds},
    {"sm_80",   "A100, A100A, A100B, A100D, A100X, A30, A30X, A800, AX800, CMP 170HX", kPciIds},
    {"sm_86",   "A2, A10, A10G, A10M, A16, A40, RTX 2050, RTX 3050, RTX 3060, RTX 3070", kPciIds},
    {"sm_86",   "RTX 3080, RTX 3090, MX570, MX570 A, A400, A500, A1000, A2000, A3000", kPciIds},
    {"sm_86",   "A4000, A4000H, A4500, A5000, A5500, A6000, CMP 70HX, CMP 90HX", kPciIds},
    {"sm_87",   "Orin", kCudaGpus},
    {"sm_89",   "L2, L4, L20, L40, L40G, L40S, RTX 3050 A, RTX 4050, RTX 4060, RTX 4070", kPciIds},
    {"sm_89",   "RTX 4080, RTX 4090, RTX 4090 D, RTX 500 Ada, RTX 1000 Ada, RTX 2000 Ada", kPciIds},
    {"sm_89",   "RTX 2000E Ada, RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada", kPciIds},
    {"sm_89",   "RTX 4000 SFF Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 5880 Ada, RTX 6000 Ada", kPciIds},
    {"sm_90",   "H100, H100L, H200, H800, H800L, H20, H20B, H20-3e", kPciIds},
    {"sm_90",   "GH200, Grace Hopper", kCudaGpus, model::Cpu::Arm},
    {"sm_100",  "B100, B200", kPciIds},
    {"sm_100",  "GB200", kCudaGpus, model::Cpu::Arm},
    {"sm_103",  "B300", kPciIds},
    {"sm_103",  "GB300", kCudaGpus, model::Cpu::Arm},
    {"sm_110",  "Thor, T4000, T5000", kCudaGpus},
    {"sm_120",  "RTX 5050, RTX 5060, RTX 5070, RTX 5080, RTX 5090, RTX 5090 D, RTX 6000D", kPciIds},
    {"sm_120",  "RTX PRO, RTX PRO 500, RTX PRO 1000, RTX PRO 2000, RTX PRO 3000", kPciIds},
    {"sm_120",  "RTX PRO 4000, RTX PRO 4500, RTX PRO 5000, RTX PRO 6000, RTX PRO 6000D", kPciIds},
    {"sm_121",  "GB10, DGX Spark", kCudaGpus},
    {"gfx803",  "RX 460, RX 470, RX 480, RX 550, RX 560, RX 570, RX 580, RX 590", kPciIds},
    {"gfx900",  "MI25, V340, Vega 56, Vega 64, WX 8200, WX 9100", kPciIds},
    {"gfx906",  "MI50, MI60, Radeon VII, Radeon Pro VII", kPciIds},
    {"gfx908",  "MI100", kPciIds},
    {"gfx90a",  "MI200, MI210, MI250, MI250X", kPciIds},
    {"gfx942",  "MI300, MI300A, MI300X, MI308X, MI325, MI325X", kPciIds},
    {"gfx950",  "MI350, MI350P, MI350X, MI355, MI355X", kPciIds},
    {"gfx1010", "RX 5600, RX 5600M, RX 5700, RX 5700M, W5700, W5700X", kPciIds},
    {"gfx1011", "V520, V540", kPciIds},
    {"gfx1012", "RX 5300, RX 5300M, RX 5500, RX 5500M, W5500, W5500M", kPciIds},
    {"gfx1030", "RX 6800, RX 6900, RX 6950, W6800, W6800X, W6900X, V620", kPciIds},
    {"gfx1031", "RX 6700, RX 6700M, RX 6750, RX 6800M, RX 6850M", kPciIds},
    {"gfx1032", "RX 6600, RX 6600M, RX 6650, RX 6700S, RX 6800S, W6600, W6600M", kPciIds},
    {"gfx1033", "Steam Deck", kProcessorTable},
    {"gfx1034", "RX 6300, RX 6400, RX 6500, RX 6500M, W6300, W6400, W6500M", kPciIds},
    {"gfx1035", "Radeon 660M, Radeon 680M", kProcessorTable},
    {"gfx1100", "RX 7900, RX 7900M, W7800, W7900, W7900D", kPciIds},
    {"gfx1101", "RX 7700, RX 7800, RX 7800M, W7700, V710", kPciIds},
    {"gfx1102", "RX 7400, RX 7600, RX 7600M, RX 7600S, RX 7700S, W7400, W7500, W7600", kPciIds},
    {"gfx1102", "RX 7650", kPciIds},
    {"gfx1103", "Radeon 740M, Radeon 760M, Radeon 780M, 760M, 780M", kProcessorTable},
    {"gfx1150", "Radeon 880M, Radeon 890M, 890M, Strix Point", kPciIds},
    {"gfx1151", "8040S, 8050S, 8060S, Strix Halo", kPciIds},
    {"gfx1152", "Radeon 860M, Krackan Point", kPciIds},
    {"gfx1200", "RX 9050, RX 9060", kPciIds},
    {"gfx1201", "RX 9070, R9700", kPciIds},
});
// clang-format on

} // namespace

llvm::ArrayRef<Products> products() { return kProducts; }

} // namespace kernlink::gpus
