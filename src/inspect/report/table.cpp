#include "inspect/report/table.h"

#include "support/demangle.h"
#include "support/text.h"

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
