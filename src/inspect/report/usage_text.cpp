#include "inspect/report/prune_report.h"

#include "inspect/report/table.h"
#include "support/error.h"
#include "support/text.h"

#include <cmath>

namespace kernlink::report {
namespace {

using NamedUse = std::pair<std::string, model::Use>;

/// Its length is the row's share of the largest row.
std::string usageBar(const model::Use &use, uint64_t largest) {
  constexpr double kWidth = 24;
  const double width = std::max(1.0, kWidth * static_cast<double>(use.total()) /
                                         static_cast<double>(std::max<uint64_t>(largest, 1)));
  const auto cells = [&](uint64_t bytes) {
    return std::lround(width * static_cast<double>(bytes) /
                       static_cast<double>(std::max<uint64_t>(use.total(), 1)));
  };
  std::string bar(cells(use.used), '#');
  bar.resize(cells(use.used + use.spare), '-');
  bar.resize(cells(use.total()), '?');
  return bar;
}

std::string usageTable(std::vector<NamedUse> uses, const char *noun, size_t maxRows) {
  if (uses.empty())
    return "";
  std::ranges::stable_sort(uses, std::greater(),
                           [](const NamedUse &row) { return row.second.total(); });
  std::vector<std::vector<std::string>> rows{{"# used", "- could go", "? stays", "", noun}};
  for (const auto &[name, use] : llvm::ArrayRef(uses).take_front(maxRows))
    rows.push_back({byteSize(use.used), byteSize(use.spare), byteSize(use.staying),
                    usageBar(use, uses[0].second.total()), shortened(printable(name), 100)});
  std::string text = "\n" + table(rows, "rrrll");
  if (uses.size() > maxRows)
    text += format("  and {0} more, which -v shows\n", grouped(uses.size() - maxRows));
  return text;
}

std::string usageNotes(llvm::ArrayRef<model::FileUse> files, bool isVerbose) {
  constexpr uint64_t kNotableShare = 100; // A note is about at least a hundredth of all.
  uint64_t allBytes = 0;
  uint64_t usedBytes = 0;
  for (const model::FileUse &file : files) {
    allBytes += file.use.total();
    usedBytes += file.use.used;
  }
  const auto isNotable = [&](uint64_t bytes, uint64_t of) {
    return bytes != 0 && (isVerbose || bytes >= of / kNotableShare);
  };
  std::string text;
  for (const model::FileUse &file : files) {
    const std::string path = printable(file.path);
    if (!file.unsupported.empty() && isNotable(file.use.total(), allBytes))
      text += format("note: {0} does not run on {1}, so prune leaves it alone\n", path,
                     targetList(file.unsupported));
    if (isNotable(file.uncompressedBytes, usedBytes))
      text += format("note: {0} has {1} of used images uncompressed; see prune --compress\n", path,
                     byteSize(file.uncompressedBytes));
    if (!file.duplicateOf.empty() && isNotable(file.use.total(), allBytes))
      text +=
          format("note: {0} looks like a duplicate of {1}: the same kernels, targets and sizes\n",
                 path, printable(file.duplicateOf));
  }
  return text.empty() ? "" : "\n" + text;
}

} // namespace

std::string usageText(const model::Usage &usage, bool isVerbose) {
  model::Use all;
  std::vector<NamedUse> files;
  for (const model::FileUse &file : usage.files) {
    all.add(file.use);
    files.emplace_back(file.path, file.use);
  }
  return format("{0} of GPU code in {1}: {2} used by {3}, and {4} could go\n",
                byteSize(all.total()), counted(files.size(), "file"), byteSize(all.used),
                targetList(usage.gpus), byteSize(all.spare)) +
         usageTable(files, "file", isVerbose ? SIZE_MAX : 20) +
         usageTable({usage.templates.begin(), usage.templates.end()}, "kernel template",
                    isVerbose ? SIZE_MAX : 10) +
         usageNotes(usage.files, isVerbose);
}

} // namespace kernlink::report
