// The rule that adds kernels up to an answer, for a file and for a package.
#pragma once

#include "model/report.h"

#include <llvm/ADT/ArrayRef.h>

namespace kernlink::rules {

/// How the kernels of a file or a package fare on one GPU.
struct Tally {
  struct Counts {
    uint64_t working = 0;
    uint64_t unjudged = 0;
    uint64_t failing = 0;
  };

  Counts voting;
  /// Those that name an architecture, and those that work nowhere. A library may hold any number of
  /// them, so they show only whether anything works.
  Counts others;

  /// Nothing works, or more than half of the kernels are gaps.
  bool isNo() const {
    const uint64_t mayWork = voting.working + voting.unjudged;
    return voting.failing > mayWork ||
           (mayWork + others.working + others.unjudged == 0 && others.failing != 0);
  }

  /// As it would be if the bodies that we could not judge were hollow.
  Tally atWorst() const {
    return {{voting.working, 0, voting.failing + voting.unjudged},
            {others.working, 0, others.failing + others.unjudged}};
  }

  /// As it is for a file that cannot be used at all.
  Tally allFailing() const {
    return {{0, 0, voting.working + voting.unjudged + voting.failing},
            {0, 0, others.working + others.unjudged + others.failing}};
  }

  void operator+=(const Tally &other) {
    for (const auto side : {&Tally::voting, &Tally::others})
      for (const auto count : {&Counts::working, &Counts::unjudged, &Counts::failing})
        this->*side.*count += other.*side.*count;
  }
};

/// A package's answer, from its files' answers and the sum of their tallies.
inline model::Answer answerOfPackage(llvm::ArrayRef<model::Answer> files, const Tally &sum) {
  const auto [best, worst] = std::ranges::minmax(files);
  if (worst != model::Answer::No)
    return worst;
  return best == model::Answer::No || sum.isNo() ? model::Answer::No : model::Answer::Partly;
}

} // namespace kernlink::rules
