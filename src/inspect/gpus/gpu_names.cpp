#include "inspect/gpus/gpu_names.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/gpus/pasted_names.h"
#include "inspect/gpus/product_names.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

namespace kernlink::gpus {
namespace {

using model::Target;
using Gpus = std::vector<Target>;
using Machines = std::vector<Machine>;
using Items = llvm::SmallVector<llvm::StringRef>;

/// "sm_90a", "SM90", "compute_90", "90", "9.0", "80-real". A GPU has no suffix.
Gpus nvidiaByNumber(llvm::StringRef text) {
  for (const char *prefix : {"sm", "compute", "cc"})
    if (text.consume_front(prefix))
      text = text.ltrim("_- ");
  for (const char *suffix : {"-real", "-virtual", "a", "f"})
    text.consume_back(suffix);
  const auto [major, minor] = text.split('.');
  uint32_t sm = 0;
  if (minor.size() > 1 || llvm::StringRef((major + minor).str()).getAsInteger(10, sm) ||
      !findArchitecture(sm))
    return {};
  return {{.sm = sm}};
}

/// "gfx90a:xnack-", with or without the triple that rocminfo puts before it.
Gpus amdByProcessor(llvm::StringRef text) {
  text.consume_front("amdgcn-amd-amdhsa--");
  std::optional<Target> gpu = text.starts_with("gfx") ? Target::parse(text) : std::nullopt;
  if (!gpu || (llvm::AMDGPU::parseArchAMDGCN(gpu->processor) == llvm::AMDGPU::GK_NONE &&
               genericMembers(gpu->processor).empty()))
    return {};
  Gpus gpus;
  for (const llvm::StringRef member : genericMembers(gpu->processor))
    gpus.emplace_back(*gpu).processor = member.str();
  return gpus.empty() ? Gpus{*gpu} : gpus;
}

Gpus byTarget(llvm::StringRef text) {
  const Gpus gpus = nvidiaByNumber(text);
  return gpus.empty() ? amdByProcessor(text) : gpus;
}

Machines machinesOf(const Gpus &gpus) {
  Machines machines;
  for (const Target &gpu : gpus)
    machines.push_back({.gpu = gpu, .cpu = cpuOf(gpu)});
  return machines;
}

/// Products, perhaps with AMD's features: "mi250x:xnack+".
Machines byName(llvm::StringRef text) {
  const size_t at = std::min({text.find(":xnack"), text.find(":sramecc"), text.size()});
  const auto [features, after] = text.substr(at).split(' ');
  Machines machines = productsIn((text.take_front(at) + " " + after).str());
  for (Machine &machine : machines) {
    if (features.empty() || machine.gpu.processor.empty())
      continue;
    const Gpus configured = amdByProcessor(machine.gpu.processor + features.str());
    if (configured.empty())
      return {};
    machine.gpu = configured.front();
  }
  return machines;
}

/// Whether a number is part of a product's description, as in "H 100", "80 GB" and "PCIe 5.0".
bool describesProduct(llvm::StringRef before, llvm::StringRef word, llvm::StringRef after) {
  return llvm::isDigit(word[0]) &&
         (llvm::is_contained({"pcie", "cuda", "rocm", "version", "version:"}, before) ||
          llvm::is_contained({"gb", "gib", "w"}, after) ||
          !productsIn((before + " " + word).str()).empty());
}

/// Spaces part the items of a list, and also the words of a product's name.
Machines gpusInItem(llvm::StringRef text) {
  Machines machines = machinesOf(byTarget(text));
  if (!machines.empty())
    return machines;
  Items words = {""};
  llvm::SplitString(text, words);
  words.push_back("");
  std::string others;
  for (size_t at = 1; at + 1 < words.size(); ++at) {
    const llvm::StringRef word = words[at].trim("()[]");
    const Gpus found = byTarget(word);
    if (!found.empty() && !describesProduct(words[at - 1], word, words[at + 1]))
      llvm::append_range(machines, machinesOf(found));
    else if (word.starts_with("sm_") || word.starts_with("gfx"))
      return {};
    else
      others += (word + " ").str();
  }
  const Machines named = byName(others);
  // Beside targets alone, any other word is a mistyped one.
  if (named.empty() && !others.empty())
    return {};
  llvm::append_range(machines, named);
  return machines;
}

} // namespace

llvm::Expected<Machines> parseGpus(llvm::StringRef pasted) {
  const std::string unwrapped = withoutToolSyntax(pasted);
  const llvm::StringRef text = unwrapped;
  const std::string lower = text.lower();
  Items items;
  llvm::SplitString(lower, items, ";,/|\r\n");
  Machines gpus;
  for (llvm::StringRef item : items) {
    // `nvidia-smi -L` adds a serial number, which may spell a name by chance.
    item = item.split("(uuid").first.trim(" \t\"'");
    if (item == "all" || item == "all-major")
      return fail("'{0}' depends on the toolkit; list the GPUs, or leave out --gpu to see them all",
                  item);
    if (item == "native")
      return fail("'native' cannot be part of a list; give it a --gpu of its own");
    const Machines found = gpusInItem(item);
    if (found.empty() && !item.empty())
      return fail("unknown GPU '{0}'; the nearest known names are {1}",
                  text.substr(item.data() - lower.data(), item.size()), nearestNames(item));
    llvm::append_range(gpus, found);
  }
  if (gpus.empty())
    return fail("--gpu names no GPU");
  return gpus;
}

} // namespace kernlink::gpus
