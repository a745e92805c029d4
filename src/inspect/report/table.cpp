#include "inspect/report/table.h"

#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::report {

std::string table(const std::vector<std::vector<std::string>> &rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const std::vector<std::string> &row : rows)
    for (const auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, cell.size());
  std::string text;
  for (const std::vector<std::string> &row : rows) {
    std::string line;
    for (const auto [width, cell, side] : llvm::zip(widths, row, alignment)) {
      const std::string padding(width - cell.size(), ' ');
      line += "  " + (side == 'r' ? padding + cell : cell + padding);
    }
    text += llvm::StringRef(line).rtrim().str() + "\n";
  }
  return text;
}

std::string shownName(std::string_view mangled, const Style &style) {
  return style.mangled ? printable(mangled) : printable(demangled(mangled));
}

const char *obstaclePhrase(model::Obstacle obstacle) {
  using enum model::Obstacle;
  return wordFor(obstacle, {{None, ""},
                            {Unread, "not all was read"},
                            {NeedsFailing, "needs a library that does not run"},
                            {AbsentOption, "needs a library that is not installed"},
                            {Refused, "the container does not start"},
                            {WrongDriver, "the wrong driver is loaded"},
                            {DoesNotLoad, "does not load"},
                            {Fault, "kernels or variables are missing"},
                            {Unbound, "the host code is linked wrongly"},
                            {ResourceLimit, "a kernel needs too much"},
                            {InvalidPtx, "the PTX does not compile"},
                            {OldDriver, "the driver is too old"},
                            {NoDriver, "no driver loads the code"},
                            {DroppedGpu, "the driver is too new"},
                            {Hollow, "the kernels are hollow"},
                            {OtherFeatures, "no code for its xnack or sramecc setting"},
                            {NoImage, "no code"},
                            {OtherCpu, "built for x86-64"}});
}

std::string gapsPhrase(llvm::ArrayRef<model::Gaps> gaps) {
  uint64_t count = 0;
  for (const model::Gaps &ofSource : gaps)
    count += ofSource.kernels.size();
  return format("{0}{1} in {2}", count == 1 ? "" : counted(count, "kernel") + ", such as ",
                shortened(printable(templateName(gaps[0].kernels[0])), 60),
                printable(gaps[0].source));
}

/// File names come from the input, so nothing in a cell may act as markup.
std::string markdownCell(llvm::StringRef text) {
  std::string cell;
  for (const auto [index, c] : llvm::enumerate(text)) {
    const bool isInWord = c == '_' && index != 0 && llvm::isAlnum(text[index - 1]) &&
                          index + 1 < text.size() && llvm::isAlnum(text[index + 1]);
    if (llvm::StringRef("\\`*_[]<>|&~$@#").contains(c) && !isInWord)
      cell += '\\';
    cell += c;
  }
  return cell;
}

const char *answerWord(model::Answer answer) {
  using enum model::Answer;
  return wordFor(answer,
                 {{Yes, "yes"}, {NotChecked, "not checked"}, {Partly, "partly"}, {No, "no"}});
}

const char *verdictWord(model::Verdict verdict) {
  using enum model::Verdict;
  return wordFor(verdict, {{Ok, "ok"}, {Failed, "failed"}, {NotChecked, "not checked"}});
}

const char *severityWord(model::Severity severity) {
  using enum model::Severity;
  return wordFor(
      severity,
      {{Error, "error"}, {NotChecked, "not checked"}, {Warning, "warning"}, {Note, "note"}});
}

const char *memoryWord(model::Memory memory) {
  using enum model::Memory;
  return wordFor(memory, {{Global, "global"}, {Constant, "constant"}, {Managed, "managed"}});
}

} // namespace kernlink::report
