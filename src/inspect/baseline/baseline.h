// Findings that a project has accepted, as text that people edit and review:
//   kernlink-baseline 2
//   ID FILE GPU SUBJECT     # a comment
// `-` stands for an empty field and `*` for any text. %XX writes any other awkward byte.
// SUBJECT is a name, a cause's key, or a whole group of names: @COUNT,SEVERITY,DIGEST.
// Version 1 has no groups, and takes FILE and the names to the letter.
#pragma once

#include "inspect/baseline/pattern_index.h"
#include "model/report.h"

#include <llvm/Support/Error.h>

#include <array>
#include <map>

namespace kernlink::rules {

/// The text of a baseline that accepts these findings.
std::string baselineOf(llvm::ArrayRef<model::Finding> findings);

/// Whether the text starts as a baseline of any version does.
bool looksLikeBaseline(llvm::StringRef text);

class Baseline {
public:
  static llvm::Expected<Baseline> parse(llvm::StringRef text);

  /// Drops the accepted findings, and from the others the accepted kernels. Lists the lines that
  /// accepted nothing, though this run could have raised their finding.
  void applyTo(model::Report &report) const;

private:
  /// Still escaped.
  struct Fields {
    std::string id;
    std::string file;
    std::string gpu;
    std::string subject;
  };
  struct Line {
    Fields fields;
    uint64_t number;
    std::string text;
  };
  class Matcher;

  unsigned version = 0;
  std::vector<Line> lines;
  std::multimap<std::string, size_t> literals; ///< By all but the folders of FILE.
  std::vector<size_t> patterns;                ///< The lines with a `*`.
  PatternIndex patternIndex;
};

} // namespace kernlink::rules
