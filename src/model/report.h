// What `check` concludes.
#pragma once

#include "model/driver.h"
#include "model/file_path.h"

#include <algorithm>
#include <string>
#include <vector>

namespace kernlink::model {

/// Most urgent first.
enum class Severity : uint8_t { Error, NotChecked, Warning, Note };

/// Why an answer is not yes.
enum class Obstacle : uint8_t {
  None,
  Unread,
  NeedsFailing,
  AbsentOption,
  Fault,
  Unbound,
  ResourceLimit,
  InvalidPtx,
  OldDriver,
  NoDriver,
  DroppedGpu,
  Hollow,
  OtherFeatures,
  NoImage,
  Refused,
  WrongDriver,
  OtherCpu,
  DoesNotLoad
};

/// A kind of finding. docs/findings.md describes each for users.
struct RuleInfo {
  /// What scripts and baselines know it by, so it never changes.
  std::string_view id;
  std::string_view summary = {};
  std::string_view help = {};
};

/// One cause, with all the kernels of one file that it affects.
struct Finding {
  const RuleInfo *rule = nullptr;
  Severity severity = Severity::Error;
  std::string file = {}; ///< With its archive member, if it is about one.
  FilePath origin = {};
  std::string gpu = {}; ///< Empty if it holds on every GPU.
  std::string message = {};
  std::vector<std::string> kernels = {}; ///< Mangled and sorted, as are the variables.
  std::vector<std::string> variables = {};
  std::vector<std::string> notes = {};
  std::string runtimeError = {};
  std::string fix = {};
  /// What a baseline knows it by, if it has no kernels or variables.
  std::string subject = {};
  bool isBadInput = false;    ///< Nothing of the file was read. No baseline accepts that.
  bool isOpaqueImage = false; ///< It is about a sound image in a form that we do not read.
  /// Healthy libraries have it too: it is about kernels that are meant for other GPUs.
  bool isExpected = false;
  /// The answer weighs its kernels one by one, so it does not count against the whole file.
  bool isWeighed = false;
  bool isAboutMachine = false;           ///< It is the same for every file, so it is told once.
  bool isAboutInstalling = false;        ///< Its fix is for whoever installed the file.
  std::optional<Obstacle> obstacle = {}; ///< If not its rule's.
  uint8_t variant = 0;                   ///< Tells apart the causes of one rule.

  std::string_view id() const { return rule->id; }
};

/// Whether something runs on a GPU, best first.
enum class Answer : uint8_t { Yes, NotChecked, Partly, No };

/// The kernels of one source that keep a GPU's answer at partly.
struct Gaps {
  std::string source;
  std::vector<std::string> kernels = {}; ///< Mangled and sorted.
};

struct FileAnswer {
  std::string file;
  std::string relativeFile;
  Answer answer = Answer::Yes;
  Obstacle obstacle = Obstacle::None;
  std::optional<Driver> oldestDriver = {};
  Package package = {};
  Answer packageAnswer = Answer::Yes;
  std::vector<Gaps> gaps = {}; ///< Only where that is partly.
  std::string needed = {};     ///< The library or package that it fails for want of.
  bool failsAPackage = false;  ///< Its own, or one that needs it.
};

/// Whether the input runs on one GPU, and how many of its kernels would launch there.
struct GpuSupport {
  Target gpu;
  std::string generation = {};
  std::string products = {};         ///< Those that were named, or else well-known ones.
  std::optional<Driver> driver = {}; ///< If one was named.
  Answer answer = Answer::Yes;
  std::vector<FileAnswer> files = {};

  std::optional<Driver> oldestDriver = {};
  bool isLowerBound = false; ///< No older driver will do, but that one may not either.
  std::optional<Driver> newestDriver = {};

  uint64_t native = 0;
  uint64_t compiled = 0; ///< From PTX, at the first launch.
  uint64_t hollow = 0;
  uint64_t failing = 0;
  uint64_t unknown = 0;

  uint64_t total() const { return native + compiled + hollow + failing + unknown; }
};

/// Which image of a module the driver picks for a kernel, and why not each other one.
struct Explanation {
  struct Candidate {
    std::string target;
    bool isPicked = false;
    std::string reason = {};
    std::string needs = {}; ///< Registers, shared memory and largest block.
  };

  std::string file;
  std::string kernel;
  std::string gpu; ///< Empty if none was asked about.
  std::vector<Candidate> candidates = {};
};

enum class Verdict : uint8_t { Ok, Failed, NotChecked };

/// A line of a baseline that accepts nothing any more.
struct StaleLine {
  uint64_t number;
  std::string text;
};

struct Report {
  std::vector<Finding> findings = {};
  std::vector<GpuSupport> gpus = {};
  std::vector<Explanation> explanations = {};
  bool gpusWereAsked = false;
  bool foundGpuCode = false;
  uint64_t files = 0;
  uint64_t kernels = 0;
  /// Those that register something, and those of them whose sides kernlink-cc found to agree.
  uint64_t modules = 0;
  uint64_t verifiedModules = 0;
  uint64_t accepted = 0; ///< Findings that the baseline left out.
  std::vector<StaleLine> staleLines = {};

  /// A container image that is judged by itself, as the input has several.
  struct Platform {
    std::string image;    ///< As FilePath has it. Empty for the files that are in none.
    std::string platform; ///< "linux/arm64"
    std::vector<GpuSupport> gpus;
    bool foundGpuCode;
    uint64_t files;
    uint64_t kernels;

    std::string name() const { return image.empty() ? "the other files" : image; }
  };
  std::vector<Platform> platforms = {};

  /// What concerns that one alone.
  Report of(const Platform &platform) const {
    Report part{.gpus = platform.gpus,
                .gpusWereAsked = gpusWereAsked,
                .foundGpuCode = platform.foundGpuCode,
                .files = platform.files,
                .kernels = platform.kernels};
    for (const Finding &finding : findings)
      if (finding.origin.image == platform.image)
        part.findings.push_back(finding);
    return part;
  }

  uint64_t count(Severity severity) const {
    uint64_t total = 0;
    for (const Finding &finding : findings)
      total += finding.severity == severity;
    return total;
  }

  Verdict verdict() const {
    if (count(Severity::Error) != 0)
      return Verdict::Failed;
    const bool isWhole = foundGpuCode && std::ranges::all_of(platforms, &Platform::foundGpuCode);
    return count(Severity::NotChecked) != 0 || !isWhole ? Verdict::NotChecked : Verdict::Ok;
  }
};

} // namespace kernlink::model
