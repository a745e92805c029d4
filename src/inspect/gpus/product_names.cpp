#include "inspect/gpus/product_names.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/gpus/products.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace kernlink::gpus {
namespace {

using Words = llvm::SmallVector<llvm::StringRef>;

/// Runs of letters and runs of digits: "a100-sxm4" is a, 100, sxm, 4.
Words wordsOf(llvm::StringRef text) {
  Words words;
  while (!(text = text.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(text.take_while(llvm::isDigit(text[0]) ? llvm::isDigit : llvm::isAlpha));
    text = text.drop_front(words.back().size());
  }
  return words;
}

/// A product, or a generation and one of its GPUs.
struct KnownName {
  Words words;
  Machine machine;

  bool isGeneration() const { return machine.product.empty(); }
};

std::vector<KnownName> knownNames() {
  std::vector<KnownName> names;
  for (const Products &row : products()) {
    const model::Target gpu = *model::Target::parse(row.target);
    const model::Cpu cpu = row.cpu == model::Cpu::Unspecified ? cpuOf(gpu) : row.cpu;
    for (const llvm::StringRef name : llvm::split(row.names, ','))
      names.push_back({wordsOf(name), {.gpu = gpu, .cpu = cpu, .product = name.trim().str()}});
  }
  // A generation stands for its GPUs alone, whatever CPU some of them come with.
  for (const Architecture &row : architectures())
    if (row.kind != Architecture::Tegra)
      names.push_back({wordsOf(row.generation), {{.sm = row.sm}}});
  for (const AmdProcessor &row : amdProcessors()) {
    names.push_back({wordsOf(row.generation), {*model::Target::parse(row.name)}});
    if (names.back().words.size() == 1)
      names.emplace_back(KnownName(names.back())).words.push_back("1");
  }
  return names;
}

/// The longest names that `words` start with. A generation has one for each of its GPUs.
std::vector<KnownName> namesAtStart(llvm::ArrayRef<llvm::StringRef> words) {
  static const std::vector<KnownName> known = knownNames();
  std::vector<KnownName> found;
  for (const KnownName &name : known) {
    if (!std::ranges::equal(words.take_front(name.words.size()), name.words,
                            &llvm::StringRef::equals_insensitive))
      continue;
    // In "A100 A40", the second A belongs to its number.
    const size_t last = name.words.size() - 1;
    if (last + 1 < words.size() && !llvm::isDigit(words[last][0]) &&
        words[last].end() == words[last + 1].begin())
      continue;
    if (!found.empty() && name.words.size() > found[0].words.size())
      found.clear();
    if (found.empty() || name.words.size() == found[0].words.size())
      found.push_back(name);
  }
  return found;
}

bool isNumber(llvm::StringRef word) { return !word.empty() && llvm::isDigit(word[0]); }

std::optional<model::Vendor> vendorOfBrand(llvm::StringRef word) {
  if (llvm::is_contained({"nvidia", "geforce", "tesla", "quadro", "grid", "jetson", "rtx"}, word))
    return model::Vendor::Nvidia;
  if (llvm::is_contained({"amd", "radeon", "instinct"}, word))
    return model::Vendor::Amd;
  return std::nullopt;
}

/// How many of the first words say something that never changes the chip: "80 gb", "sxm 4", "ti".
size_t remarkLength(llvm::ArrayRef<llvm::StringRef> words) {
  const auto word = [&](size_t index) { return index < words.size() ? words[index] : ""; };
  // Memory, power, a virtual GPU's profile, or a count.
  if (isNumber(word(0)))
    return llvm::is_contained({"gb", "gib", "g", "w", "c", "q", "x"}, word(1)) ? 2 : 0;
  if (llvm::is_contained({"sxm", "hbm", "gddr", "nvl", "gpu", "gen", "rev", "v", "x"}, word(0)) &&
      isNumber(word(1)))
    return word(2) == "e" || word(2) == "x" ? 3 : 2;
  if (llvm::is_contained({"pcie", "cuda", "rocm", "version"}, word(0))) {
    size_t length = 1;
    while (isNumber(word(length)) && remarkLength(words.drop_front(length)) == 0)
      ++length;
    return length;
  }
  // Kubernetes' labels have hyphens for spaces, so these are not seen as prose there.
  if (llvm::is_contained({"shared", "mega", "vws", "generation", "server", "workstation", "edition",
                          "laptop", "graphics", "design", "with"},
                         word(0)))
    return 1;
  return llvm::is_contained(
      {"mcm", "mba", "ti",  "super", "xt",  "xtx",  "gre", "pro", "ai",     "max", "q",  "oem",
       "lhr", "fe",  "sff", "duo",   "rx",  "sxm",  "hbm", "nvl", "nvlink", "oam", "vf", "hf",
       "ac",  "cnx", "dgx", "dgxs",  "hgx", "fhhl", "ls",  "mig", "agx",    "igx", "nx", "gpu",
       "apu", "kit", "tm",  "r",     "an",  "and",  "or",  "on",  "my",     "the"},
      word(0));
}

/// Whether a word is prose, as "Edition" is. Models differ by shorter ones, or by ones that touch.
bool isProse(llvm::StringRef word, llvm::StringRef text) {
  const auto isGap = [&](const char *at) {
    return at < text.begin() || at >= text.end() || llvm::StringRef(" \t()[]:").contains(*at);
  };
  return word.size() >= 4 && !isNumber(word) && isGap(word.begin() - 1) && isGap(word.end());
}

/// Before Pascal, and at AMD, a laptop has another chip than the card of the same number.
bool isAmbiguousInLaptop(const KnownName &name) {
  const model::Target &gpu = name.machine.gpu;
  return gpu.sm < 60 && !name.isGeneration() && isNumber(name.words.back());
}

std::vector<KnownName> namesIn(llvm::StringRef text) {
  const Words words = wordsOf(text);
  std::vector<KnownName> names;
  std::optional<model::Vendor> brand;
  for (llvm::ArrayRef<llvm::StringRef> rest = words; !rest.empty();) {
    std::vector<KnownName> found = namesAtStart(rest);
    size_t used = found.empty() ? remarkLength(rest) : found[0].words.size();
    // A model number alone continues the series before it: "RTX 3080 4090".
    if (used == 0 && isNumber(rest[0])) {
      Words whole{names.empty() ? "rtx" : names.back().words[0]};
      llvm::append_range(whole, rest.take_front(4));
      found = rest[0].size() == 4 ? namesAtStart(whole) : found;
      used = found.empty() ? 0 : found[0].words.size() - 1;
    }
    if (used == 0 && vendorOfBrand(rest[0]))
      brand = vendorOfBrand(rest[0]);
    else if (used == 0 && !isProse(rest[0], text))
      return {};
    if (!found.empty() && std::exchange(brand, {}).value_or(found[0].machine.gpu.vendor) !=
                              found[0].machine.gpu.vendor)
      return {};
    llvm::append_range(names, found);
    rest = rest.drop_front(std::max<size_t>(used, 1));
  }
  const bool isLaptop =
      text.contains("mobile") || text.contains("laptop") || text.contains("notebook");
  return isLaptop && llvm::any_of(names, isAmbiguousInLaptop) ? std::vector<KnownName>() : names;
}

} // namespace

std::vector<Machine> productsIn(llvm::StringRef text) {
  const std::vector<KnownName> names = namesIn(text);
  std::vector<Machine> machines;
  for (const KnownName &name : names) {
    // In "RTX PRO 6000 Blackwell", the generation only describes the product.
    if (name.isGeneration() && llvm::any_of(names, [&](const KnownName &other) {
          return !other.isGeneration() &&
                 generationOf(other.machine.gpu) == generationOf(name.machine.gpu);
        }))
      continue;
    machines.push_back(name.machine);
    if (text.contains("grace"))
      machines.back().cpu = model::Cpu::Arm;
  }
  return machines;
}

std::string nearestNames(llvm::StringRef text) {
  std::vector<std::string> known;
  for (const Architecture &architecture : architectures())
    known.push_back(format("sm_{0}", architecture.sm));
  for (const Products &row : products()) {
    for (const llvm::StringRef name : llvm::split(row.names, ','))
      known.push_back(name.trim().str());
  }
  for (const AmdProcessor &row : amdProcessors())
    known.push_back(row.name.str());
  const auto squeezed = [](llvm::StringRef name) {
    Words words = wordsOf(name.take_front(100));
    llvm::erase_if(words, [](llvm::StringRef word) {
      return llvm::is_contained({"nvidia", "amd", "geforce", "tesla", "instinct", "sm"}, word);
    });
    return llvm::join(words, "");
  };
  const std::string wanted = squeezed(text);
  std::multimap<unsigned, llvm::StringRef> byDistance;
  for (const std::string &name : known)
    byDistance.emplace(llvm::StringRef(squeezed(name)).edit_distance_insensitive(wanted), name);
  byDistance.erase(std::next(byDistance.begin(), 4), byDistance.end());
  return llvm::join(llvm::make_second_range(byDistance), ", ");
}

} // namespace kernlink::gpus
