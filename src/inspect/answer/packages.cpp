#include "inspect/answer/packages.h"

#include "inspect/link/known_libraries.h"
#include "inspect/wording/wording.h"

#include <llvm/ADT/StringMap.h>

#include <map>

namespace kernlink::rules {
namespace {

using model::Answer;
using model::Obstacle;

void judgePackages(llvm::ArrayRef<FileTrial> trials, llvm::ArrayRef<std::optional<size_t>> causes,
                   llvm::MutableArrayRef<model::FileAnswer> answers) {
  llvm::StringMap<std::vector<size_t>> packages;
  for (const auto [index, answer] : llvm::enumerate(answers))
    packages[answer.package.key.empty() ? answer.file : answer.package.key].push_back(index);
  for (const auto &package : packages) {
    Tally sum;
    std::vector<Answer> parts;
    bool isBroken = false;
    for (const size_t index : package.second) {
      sum += causes[index] ? trials[index].tally.allFailing() : trials[index].tally;
      parts.push_back(answers[index].answer);
      isBroken |= answers[index].obstacle == Obstacle::DoesNotLoad;
    }
    for (const size_t index : package.second)
      answers[index].packageAnswer = isBroken ? Answer::No : answerOfPackage(parts, sum);
  }
}

/// One step along the needs. False if nothing more fails.
bool spreadFailures(llvm::ArrayRef<FileTrial> trials,
                    llvm::MutableArrayRef<std::optional<size_t>> causes,
                    llvm::MutableArrayRef<model::FileAnswer> answers) {
  llvm::StringMap<size_t> byPath;
  for (const auto [index, answer] : llvm::enumerate(answers))
    byPath[answer.file] = index;
  bool hasSpread = false;
  for (auto [trial, cause, answer] : llvm::zip(trials, causes, answers)) {
    for (const std::string &path : trial.file->needs.files) {
      const auto found = byPath.find(path);
      if (found == byPath.end() || answer.package.key.empty() || answer.answer == Answer::No)
        continue;
      const model::FileAnswer &needed = answers[found->second];
      const bool isOwn = needed.package.key == answer.package.key;
      if (needed.answer != Answer::No && (isOwn || needed.packageAnswer != Answer::No))
        continue;
      // Its users take another path on the GPUs that it has no code for.
      if (needed.obstacle == Obstacle::NoImage && isOptionalForUsers(*trials[found->second].file))
        continue;
      answer.answer = Answer::No;
      answer.obstacle =
          needed.obstacle == Obstacle::DoesNotLoad ? Obstacle::DoesNotLoad : Obstacle::NeedsFailing;
      answer.needed = isOwn || needed.package.name.empty()
                          ? needed.relativeFile.substr(needed.relativeFile.rfind('/') + 1)
                          : needed.package.name;
      cause = found->second;
      hasSpread = true;
    }
  }
  return hasSpread;
}

std::vector<model::Gaps> gapsBySource(const FileTrial &trial) {
  std::map<std::string, std::vector<model::Name>> bySource;
  for (const auto &[module, kernel] : trial.gaps)
    bySource[sourcePhrase(*module)].push_back(kernel);
  std::vector<model::Gaps> gaps;
  gaps.reserve(bySource.size());
  for (auto &[source, kernels] : bySource)
    gaps.push_back({source, sortedNames(std::move(kernels))});
  return gaps;
}

} // namespace

void settlePackages(llvm::ArrayRef<FileTrial> trials,
                    llvm::MutableArrayRef<model::FileAnswer> answers) {
  std::vector<std::optional<size_t>> causes(trials.size());
  do {
    judgePackages(trials, causes, answers);
  } while (spreadFailures(trials, causes, answers));
  for (size_t index = 0; index < answers.size(); ++index) {
    if (answers[index].packageAnswer == Answer::Partly)
      answers[index].gaps = gapsBySource(trials[index]);
    if (answers[index].packageAnswer == Answer::No && answers[index].answer >= Answer::Partly)
      for (std::optional at = index; at && !std::exchange(answers[*at].failsAPackage, true);)
        at = causes[*at];
  }
}

} // namespace kernlink::rules
