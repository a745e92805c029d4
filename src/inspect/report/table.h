// Pieces that several reports share.
#pragma once

#include "inspect/report/report.h"

namespace kernlink::report {

/// Rows as indented columns. `alignment` has an 'l' or 'r' for each column.
std::string table(const std::vector<std::vector<std::string>> &rows, std::string_view alignment);

/// A name as the style wants it, safe to print.
std::string shownName(std::string_view mangled, const Style &style);

template <class Enum>
const char *wordFor(Enum value, std::initializer_list<std::pair<Enum, const char *>> words) {
  return std::ranges::find(words, value, &std::pair<Enum, const char *>::first)->second;
}

/// "yes", "not checked", "partly" or "no".
const char *answerWord(model::Answer answer);

/// "ok", "failed" or "not checked".
const char *verdictWord(model::Verdict verdict);

/// Whether most of what runs there must first be compiled from PTX.
inline bool runsFromPtx(const model::GpuSupport &support) {
  return support.compiled > support.native;
}

/// "error", "not checked", "warning" or "note".
const char *severityWord(model::Severity severity);

const char *obstaclePhrase(model::Obstacle obstacle);

/// "scale in a.cu" or "3 kernels, such as scale in a.cu".
std::string gapsPhrase(llvm::ArrayRef<model::Gaps> gaps);

std::string markdownCell(llvm::StringRef text);

/// One package's files on each GPU of a table. None where it is for another vendor's.
struct PackageRow {
  model::Package package;
  std::vector<std::vector<const model::FileAnswer *>> files;
};
/// By name. A file that is in no package is one, and has its path as the name.
std::vector<PackageRow> packageRows(llvm::ArrayRef<model::GpuSupport> gpus);

/// Whether the answer is told for each package, and not for each GPU.
bool hasInstalledPackages(llvm::ArrayRef<model::GpuSupport> gpus);
std::vector<std::vector<std::string>> packageTable(llvm::ArrayRef<model::GpuSupport> gpus,
                                                   bool isVerbose);

const char *memoryWord(model::Memory memory);

} // namespace kernlink::report
