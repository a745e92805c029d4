#include "inspect/gpus/pasted_names.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace kernlink::gpus {
namespace {

/// Each match of the pattern gives way to its own groups, with `between` between them.
struct Unwrapping {
  const char *pattern;
  std::array<unsigned, 2> keptGroups = {};
  const char *between = "";
};

// clang-format off
constexpr auto kUnwrappings = std::to_array<Unwrapping>({
    // PyTorch: get_device_properties(), get_device_capability(), get_arch_list(), and the
    // variable TORCH_CUDA_ARCH_LIST. On AMD, `major` and `minor` are no compute capability.
    {R"(_CudaDeviceProperties\(.*gcnArchName='(gfx[^']*)'.*)", {1}},
    {R"(_CudaDeviceProperties\(.*major=([0-9]+), minor=([0-9]).*)", {1, 2}, "."},
    {R"(\(([0-9]+), *([0-9])\))", {1, 2}, "."},
    {R"(^ *\[([0-9]+), *([0-9])\] *$)", {1, 2}, "."},
    {R"(^ *\[([^][]*)\] *$)", {1}},
    {R"(\+PTX|^ *(export )?(TORCH_CUDA_ARCH_LIST|PYTORCH_ROCM_ARCH)=)"},
    // Slurm: gpu:a100:4(S:0-1), gres/gpu:a100=4, and a100:4 as --gpus takes it. Sites
    // write the memory with no unit, as in v100-32.
    {R"(\((S|IDX):[-0-9,]*\)|:no_consume|,(shard|mps):[^,]*)"},
    {R"((gpu:[a-z]+[0-9]+)[-_](16|32|40|80)(:|$))", {1, 3}},
    {R"((--)?(gres[=:/])?gpu:([a-z][-a-z0-9_.]*|[0-9]{4}[a-z]*)([:=][0-9]+)?)", {3}},
    {R"(^([a-z][-a-z0-9_.]*):[0-9]{1,2}$)", {1}},
    // Kubernetes: a label such as nvidia.com/gpu.product=Tesla-T4.
    {R"([a-z.]+\.(com|io|sh|aws)/[-a-z.]+(=|: *))"},
    // lspci: 01:00.0 3D controller [0302]: NVIDIA Corporation GA100 [A100 SXM4 40GB] [10de:20b0].
    // The products in one pair of brackets share the chip, so the first stands for all.
    {R"(^.*(controller|accelerators)( \[[0-9a-f]{4}\])?: )"},
    {R"(NVIDIA Corporation |Advanced Micro Devices, Inc\. |\[AMD(/ATI)?\] )"},
    {R"( \[[0-9a-f]{4}:[0-9a-f]{4}\]| \((rev|prog-if) [^)]*\)| Rev\. A|Radeon Graphics / )"},
    {R"(((G[ABHKMPV]|TU|AD)[0-9]{2,3}[a-z]*|(Navi|Vega|Polaris) [0-9]+|Aldebaran|Arcturus|)"
     R"(Aqua Vanjaram|Ellesmere|Baffin|Lexa|Rembrandt|Strix|Krackan)[^][,;]* \[([^]/]*)[^]]*\])", {4}},
    // The same without the chip, where a number leaves out its series: RX 7900 XT/7900 XTX.
    {R"((RX [0-9]{3,4}[a-z ]*)/ *([0-9]))", {1, 2}, "/RX "},
});
// clang-format on

std::string unwrap(llvm::StringRef text, const Unwrapping &rule) {
  const llvm::Regex pattern(rule.pattern, llvm::Regex::IgnoreCase | llvm::Regex::Newline);
  std::string result;
  for (llvm::SmallVector<llvm::StringRef> match; pattern.match(text, &match);) {
    result.append(text.begin(), match[0].begin());
    const auto [first, second] = rule.keptGroups;
    result += ((first ? match[first] : "") + rule.between + (second ? match[second] : "")).str();
    text = text.substr(match[0].end() - text.begin());
  }
  return result + text.str();
}

} // namespace

std::string withoutToolSyntax(llvm::StringRef text) {
  std::string result = text.str();
  for (const Unwrapping &rule : kUnwrappings)
    result = unwrap(result, rule);
  return result;
}

} // namespace kernlink::gpus
