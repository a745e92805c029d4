#include "inspect/baseline/pattern_index.h"
#include "inspect/link/lasting_names.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <random>

namespace kernlink::rules {
namespace {

TEST(LastingNames, PathsLoseTheirVersions) {
  for (const auto &[path, lasting] : std::initializer_list<std::pair<const char *, const char *>>{
           {"lib/libnccl.so.2.27.3", "lib/libnccl.so"},
           {"ops-1.2/libops-9f3c1a07.so.1.2", "ops/libops.so"},
           {"libops_v2.10.a", "libops.a"},
           {"_C.cpython-312-x86_64-linux-gnu.so", "_C.cpython-x86_64-linux-gnu.so"},
           {"libops_cuda129.so", "libops_cuda129.so"},
           {"ops.sm_90.cubin", "ops.sm_90.cubin"}})
    EXPECT_EQ(lastingPath(path), lasting);
  EXPECT_TRUE(isSamePlace("usr/lib/a.so", "lib/a.so"));
  EXPECT_FALSE(isSamePlace("usr/lib/a.so", "b/a.so"));
}

TEST(LastingNames, KernelsLoseTheNamespaceOfCubAndThrust) {
  for (const char *name : {"_ZN3cub17CUB_200700_750_NS1kEv", "_ZN3cub20_V_300201_SM_750_9001kEv",
                           "_ZN3cub23THRUST_300001_SM_750_NS1kEv"})
    EXPECT_EQ(lastingName(name), "_ZN3cub2_V1kEv");
}

TEST(PatternIndex, MissesNoPatternThatMatches) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): it must repeat.
  const auto word = [&](llvm::StringRef letters) {
    std::string text(1 + random() % 7, ' ');
    std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
    return text;
  };
  std::vector<std::string> patterns(300);
  std::ranges::generate(patterns, [&] { return word("abcabc*?"); });
  const PatternIndex index(patterns);
  unsigned matches = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string text = word("abc");
    const std::vector<size_t> candidates = index.candidates(text);
    for (size_t at = 0; at < patterns.size(); ++at) {
      if (!matchesWildcards(patterns[at], text))
        continue;
      ++matches;
      EXPECT_TRUE(std::ranges::binary_search(candidates, at)) << patterns[at] << " " << text;
    }
  }
  EXPECT_GT(matches, 1000U);
}

TEST(PatternIndex, OffersFewOfMany) {
  std::vector<std::string> patterns;
  patterns.reserve(5000);
  for (int number = 0; number < 5000; ++number)
    patterns.push_back("no-image * sm_90 _Z6kernelILi*" + std::to_string(10000 + number) + "E*");
  EXPECT_EQ(PatternIndex(patterns).candidates("no-image a.so sm_90 _Z6kernelILi10042EEvv"),
            std::vector<size_t>{42});
}

} // namespace
} // namespace kernlink::rules
