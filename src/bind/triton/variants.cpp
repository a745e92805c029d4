#include "bind/triton/variants.h"

#include "bind/cpp_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

namespace kernlink::bind::triton {
namespace {

constexpr size_t kMaxLabelLength = 150;
constexpr size_t kHashDigits = 8;

bool differOnlyInTarget(const Compiled &a, const Compiled &b) {
  const auto facts = [](const Compiled &c) {
    return std::tie(c.label, c.name, c.sourceDigest, c.warps, c.stages, c.settings, c.scratch,
                    c.arguments);
  };
  return facts(a) == facts(b);
}

/// Gives each variant that shares its name a suffix, if that tells any of them apart.
void tellApart(std::vector<Variant> &variants, std::string (*suffixOf)(const Compiled &)) {
  llvm::StringMap<std::vector<Variant *>> namesakes;
  for (Variant &variant : variants)
    namesakes[variant.name].push_back(&variant);
  const auto suffix = [&](const Variant *variant) { return suffixOf(variant->compiles.front()); };
  for (const std::vector<Variant *> &group : llvm::make_second_range(namesakes))
    if (!llvm::all_equal(llvm::map_range(group, suffix)))
      for (Variant *variant : group)
        variant->name = toIdentifier(variant->name + "_" + suffix(variant));
}

} // namespace

std::vector<Variant> variantsOf(std::vector<Compiled> compiles) {
  const auto identity = [](const Compiled &c) {
    return std::tie(c.label, c.target, c.hash, c.image);
  };
  std::ranges::sort(compiles, {}, identity);
  compiles.erase(std::ranges::unique(compiles, {}, identity).begin(), compiles.end());

  std::vector<std::vector<Compiled>> groups;
  for (Compiled &compiled : compiles) {
    const auto group = llvm::find_if(groups, [&](const std::vector<Compiled> &others) {
      return differOnlyInTarget(others.front(), compiled);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(std::move(compiled));
  }

  std::vector<Variant> variants;
  for (std::vector<Compiled> &group : groups) {
    const std::string name = toIdentifier(group.front().label.substr(0, kMaxLabelLength));
    // Two for one target differ in some other option, so we cannot tell which belong together.
    if (std::ranges::adjacent_find(group, {}, &Compiled::target) == group.end())
      variants.push_back({name, std::move(group)});
    else
      for (Compiled &compiled : group)
        variants.push_back({name, {std::move(compiled)}});
  }
  tellApart(variants, [](const Compiled &c) { return format("w{0}_s{1}", c.warps, c.stages); });
  tellApart(variants, [](const Compiled &c) { return c.target; });
  tellApart(variants, [](const Compiled &c) { return c.hash.substr(0, kHashDigits); });
  std::ranges::stable_sort(variants, {}, &Variant::name);
  return variants;
}

} // namespace kernlink::bind::triton
