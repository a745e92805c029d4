// The rule of docs/answers.md, on files that are made up as values.
#include "inspect/answer/tally.h"
#include "inspect/gpus/named_gpus.h"
#include "inspect/rules/rules.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace kernlink::rules {
namespace {

using model::Answer;

model::Target gpuNamed(std::string_view name) { return *model::Target::parse(name); }

class AnswerRule : public testing::Test {
protected:
  /// `targets` are like "sm_80 sm_90a". The kernels are hollow in one that ends in `!`.
  model::Module module(const std::string &name, unsigned count, llvm::StringRef targets) {
    model::Module made{.loading = model::Loading::Registered};
    for (unsigned index = 0; index < count; ++index)
      made.kernels.push_back({names.intern(name + "_" + std::to_string(index))});
    for (llvm::StringRef target : llvm::split(targets.trim(), ' ')) {
      const model::Body body = target.consume_back("!") ? model::Body::Traps : model::Body::Real;
      model::Image &image = made.images.emplace_back();
      image.target = gpuNamed(target);
      image.kind = image.target.isVirtual ? model::ImageKind::Ptx : model::ImageKind::Cubin;
      image.version = image.target.isVirtual ? 88 : 0;
      for (const model::Registration &kernel : made.kernels)
        image.kernels.push_back({.name = kernel.name, .body = body});
    }
    return made;
  }

  static model::File fileOf(std::vector<model::Module> modules, const char *name = "a.so") {
    return {{name, name}, 0, {{.modules = std::move(modules)}}};
  }

  static model::Report reportOn(llvm::ArrayRef<model::File> files, std::string_view gpu) {
    return check(files, {.machines = {{gpuNamed(gpu)}}});
  }

  static Answer answerOn(const model::File &file, std::string_view gpu) {
    return reportOn(file, gpu).gpus[0].answer;
  }

  std::vector<model::Module> randomModules(std::mt19937 &random) {
    constexpr std::array kNames{"scale", "add", "copy", "gemm_sm80", "gemm_sm90", "blackwell_fmha"};
    std::vector<model::Module> modules;
    for (unsigned left = 1 + random() % 4; left > 0; --left) {
      std::string targets;
      for (const char *target : {"sm_75", "sm_80", "sm_90", "sm_90a", "sm_100a", "compute_90"})
        if (random() % 2 == 0)
          targets += std::string(target) + (random() % 5 == 0 ? "! " : " ");
      const std::string name = kNames[random() % kNames.size()];
      modules.push_back(module(name + "_in" + std::to_string(left), 1 + random() % 5,
                               targets.empty() ? "sm_80" : targets));
    }
    return modules;
  }

  static constexpr std::array kGpus{"sm_75", "sm_80", "sm_90", "sm_100", "sm_120"};
  model::NamePool names;
};

TEST_F(AnswerRule, AnAmdGpuWithoutCodeKeepsTheOthersFromLoading) {
  const model::File file = fileOf({module("scale", 1, "gfx1100")});
  const auto answer = [&](uint32_t rocm, auto place, const char *neighbour) {
    gpus::Machine machine{gpuNamed("gfx1100"), gpus::rocmRelease(rocm)};
    machine.*place = {gpuNamed(neighbour)};
    return check(file, {.machines = {machine}}).gpus[0].answer;
  };
  EXPECT_EQ(answer(64, &gpus::Machine::earlierGpus, "gfx1036"), Answer::No);
  EXPECT_EQ(answer(64, &gpus::Machine::earlierGpus, "gfx1100"), Answer::Yes);
  EXPECT_EQ(answer(61, &gpus::Machine::laterGpus, "gfx1036"), Answer::Yes);
  EXPECT_EQ(answer(60, &gpus::Machine::laterGpus, "gfx1036"), Answer::No);
}

TEST_F(AnswerRule, EachSignDecidesItsKernel) {
  struct Case {
    const char *name;
    const char *targets;
    Answer answer;
    uint64_t errors;
  };
  for (const auto &[name, targets, answer, errors] :
       std::initializer_list<Case>{{"gemm_sm90", "sm_90!", Answer::Partly, 1},
                                   {"gemm_sm90", "sm_80", Answer::Partly, 1},
                                   {"gemm_sm80", "sm_80", Answer::Yes, 0},
                                   {"gemm_sm80_or_sm90", "sm_80", Answer::Yes, 0},
                                   {"guarded", "sm_90! sm_100", Answer::Yes, 0},
                                   {"nowhere", "sm_90!", Answer::Yes, 0},
                                   {"newer", "sm_100", Answer::Partly, 0},
                                   {"late", "sm_80 sm_100", Answer::Partly, 1},
                                   {"hip", "gfx90a", Answer::Yes, 0}}) {
    const model::Report report =
        reportOn(fileOf({module("most", 3, "sm_80 sm_90"), module(name, 1, targets)}), "sm_90");
    EXPECT_EQ(report.gpus[0].answer, answer) << name << " for " << targets;
    EXPECT_EQ(report.count(model::Severity::Error), errors) << name << " for " << targets;
    EXPECT_EQ(report.gpus[0].files[0].gaps.size(), answer == Answer::Partly ? 1U : 0U) << name;
  }
}

TEST_F(AnswerRule, SuffixesGuardOnlyIfEveryEarlierTargetHasOne) {
  const model::Module most = module("most", 3, "sm_80 sm_100");
  EXPECT_EQ(answerOn(fileOf({most, module("wide", 1, "sm_90a sm_120")}), "sm_100"), Answer::Yes);
  EXPECT_EQ(answerOn(fileOf({most, module("wide", 1, "sm_80 sm_90a")}), "sm_100"), Answer::Partly);
}

TEST_F(AnswerRule, MoreThanHalfIsANoAndNamedKernelsDoNotVote) {
  const model::Module most = module("most", 3, "sm_80 sm_90");
  EXPECT_EQ(answerOn(fileOf({most, module("late", 3, "sm_80")}), "sm_90"), Answer::Partly);
  EXPECT_EQ(answerOn(fileOf({most, module("late", 4, "sm_80")}), "sm_90"), Answer::No);
  EXPECT_EQ(answerOn(fileOf({most, module("k_sm80", 99, "sm_80")}), "sm_90"), Answer::Yes);
  EXPECT_EQ(answerOn(fileOf({module("k_sm90", 9, "sm_90"), module("late", 1, "sm_80")}), "sm_90"),
            Answer::No);
  EXPECT_EQ(answerOn(fileOf({module("k_sm80", 9, "sm_80")}), "sm_90"), Answer::No);
}

TEST_F(AnswerRule, TheSourceFileIsASignToo) {
  model::Module late = module("late", 1, "sm_80");
  late.source = "gemm_sm80.cu";
  EXPECT_EQ(answerOn(fileOf({module("most", 3, "sm_90"), late}), "sm_90"), Answer::Yes);
}

TEST_F(AnswerRule, AVendorsLibraryMeansAMinorityOfGaps) {
  const model::Module most = module("most", 3, "sm_80 sm_90");
  for (const char *name : {"libcublasLt.so.12", "libcublasLt_static.a", "cublasLt64_12.dll"}) {
    EXPECT_EQ(answerOn(fileOf({most, module("late", 3, "sm_80")}, name), "sm_90"), Answer::Yes);
    EXPECT_EQ(answerOn(fileOf({most, module("late", 4, "sm_80")}, name), "sm_90"), Answer::No);
  }
  EXPECT_EQ(answerOn(fileOf({most, module("late", 3, "sm_80")}, "libcublas_ops.so"), "sm_90"),
            Answer::Partly);
}

TEST_F(AnswerRule, AndAMinorityOfPtxThatIsTooNew) {
  const std::vector modules{module("most", 3, "sm_90"), module("fallback", 2, "compute_80")};
  const Question question{
      .machines = {{gpuNamed("sm_90"), model::Driver{model::Vendor::Nvidia, {535, 54, 3}}}}};
  EXPECT_EQ(check(fileOf(modules, "libcusparse.so.12"), question).gpus[0].answer, Answer::Yes);
  EXPECT_EQ(check(fileOf(modules), question).gpus[0].answer, Answer::Partly);
}

TEST_F(AnswerRule, APackageIsJudgedOverAllItsFiles) {
  const auto answerWith = [&](unsigned lateKernels, const char *package) {
    std::array files{fileOf({module("most", 3, "sm_90")}, "a.so"),
                     fileOf({module("late", lateKernels, "sm_80")}, "b.so")};
    files[0].package.key = files[1].package.key = package;
    return reportOn(files, "sm_90").gpus[0].answer;
  };
  EXPECT_EQ(answerWith(3, "ops.whl"), Answer::Partly);
  EXPECT_EQ(answerWith(4, "ops.whl"), Answer::No);
  EXPECT_EQ(answerWith(1, ""), Answer::No);
}

TEST_F(AnswerRule, NamingTheGpuChangesNoAnswerAndEveryNoIsAnError) {
  std::mt19937 random(19); // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::set<Answer> seen;
  for (int round = 0; round < 200; ++round) {
    const model::File file = fileOf(randomModules(random));
    const model::Report unnamed = check(file, {});
    for (const char *gpu : kGpus) {
      const model::Report named = reportOn(file, gpu);
      const Answer answer = named.gpus[0].answer;
      EXPECT_EQ(std::ranges::find(unnamed.gpus, gpuNamed(gpu), &model::GpuSupport::gpu)->answer,
                answer)
          << "round " << round << " on " << gpu;
      EXPECT_TRUE(answer == Answer::Partly ||
                  (answer == Answer::No) == (named.verdict() == model::Verdict::Failed))
          << "round " << round << " on " << gpu;
      seen.insert(answer);
    }
  }
  EXPECT_EQ(seen, std::set({Answer::Yes, Answer::Partly, Answer::No}));
}

TEST_F(AnswerRule, HealthyKernelsHideNoFinding) {
  const auto reported = [](const model::Report &report) {
    std::set<std::pair<std::string_view, std::string>> kernels;
    for (const model::Finding &finding : report.findings)
      for (const std::string &kernel : finding.kernels)
        kernels.emplace(finding.id(), kernel);
    return kernels;
  };
  std::mt19937 random(20); // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (int round = 0; round < 100; ++round) {
    std::vector<model::Module> modules = randomModules(random);
    const model::File alone = fileOf(modules);
    modules.push_back(module("healthy", 150, "sm_75 compute_75"));
    for (const char *gpu : kGpus)
      EXPECT_EQ(reported(reportOn(alone, gpu)), reported(reportOn(fileOf(modules), gpu)))
          << "round " << round << " on " << gpu;
  }
}

TEST_F(AnswerRule, TakingAGpusCodeAwayNeverImprovesItsAnswer) {
  std::mt19937 random(21); // NOLINT(bugprone-random-generator-seed): it must repeat.
  unsigned worsened = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<model::Module> modules = randomModules(random);
    const char *gpu = kGpus[random() % kGpus.size()];
    const Answer before = answerOn(fileOf(modules), gpu);
    std::vector<model::Image> &images = modules[random() % modules.size()].images;
    std::erase_if(images,
                  [&](const model::Image &image) { return !gpus::mismatch(image, gpuNamed(gpu)); });
    if (images.empty())
      continue;
    const Answer after = answerOn(fileOf(modules), gpu);
    EXPECT_GE(after, before) << "round " << round << " on " << gpu;
    worsened += after > before;
  }
  EXPECT_GT(worsened, 50U);
}

TEST(NamedGpus, FindsWordsInMangledNames) {
  for (const auto &[name, gpu] : std::initializer_list<std::pair<const char *, const char *>>{
           {"_Z9gemm_sm90Pf", "sm_90"},
           {"_ZN7cutlass4arch4Sm8013OpMultiplyAddE", "sm_80"},
           {"_Z11RunGemmSm901A", "sm_90"},
           {"SM100_MMA_F16", "sm_100"},
           {"flash_sm_90a.cu", "sm_90"},
           {"gemm_sm8x", "sm_86"},
           {"cutlass_75_tensorop", "sm_75"},
           {"ampere_sgemm_128x64", "sm_86"},
           {"_Z13HopperSoftmaxv", "sm_90"},
           {"attention_gfx90a_v2", "gfx90a"}}) {
    gpus::NamedGpus named;
    named.read(name);
    EXPECT_TRUE(named.allName(gpuNamed(gpu))) << name;
    EXPECT_FALSE(named.allName(gpuNamed("sm_70"))) << name;
  }
  for (const char *name : {"_ZN3cub22CUB_300001_SM_800_9001kEv", "THRUST_200802_SM_1000_NS",
                           "trsm80", "chopper", "smooth", "voltage", "pascal_triangle", "sm13"}) {
    gpus::NamedGpus named;
    named.read(name);
    EXPECT_TRUE(named.empty()) << name;
  }
}

} // namespace
} // namespace kernlink::rules
