// The table of where the input runs, as text and as Markdown.
#include "inspect/report/table.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

#include <map>
#include <set>

namespace kernlink::report {
namespace {

using model::Obstacle;
using Row = std::vector<std::string>;

constexpr size_t kMaxFilesNamed = 3;

std::string driverRange(const model::GpuSupport &support) {
  const std::optional<model::Driver> &first = support.oldestDriver;
  const std::optional<model::Driver> &last = support.newestDriver;
  if (!first)
    return last ? "up to " + last->name() : "any";
  if (last && first->vendor == model::Vendor::Amd)
    return format("{0} to {1}.x", first->name(), last->version[0]);
  if (last)
    return first->version[0] == last->version[0]
               ? format("{0}, and no later branch", first->name())
               : format("{0} to {1}", first->name(), last->name());
  if (!first->alias.empty())
    return first->name();
  return first->name() + (support.isLowerBound ? " or later (lower bound)" : " or later");
}

/// Why the answer is not yes, and with several files, which are in the way.
std::string obstaclesPhrase(const model::GpuSupport &support, bool namesFiles, size_t maxFiles) {
  std::map<Obstacle, std::vector<std::string>, std::greater<>> files;
  const auto nameOf = [](const model::FileAnswer &file) {
    return llvm::sys::path::filename(file.relativeFile.empty() ? file.file : file.relativeFile);
  };
  llvm::StringMap<unsigned> namesakes;
  for (const model::FileAnswer &file : support.files)
    ++namesakes[nameOf(file)];
  for (const model::FileAnswer &file : support.files) {
    if (file.answer < support.answer)
      continue;
    std::string name =
        namesFiles ? printable(namesakes[nameOf(file)] == 1 ? nameOf(file) : file.file) : "";
    if (support.answer == model::Answer::Partly && !file.gaps.empty())
      name = namesFiles ? format("{0} ({1})", name, gapsPhrase(file.gaps)) : gapsPhrase(file.gaps);
    files[file.obstacle].push_back(name);
  }
  std::vector<std::string> parts;
  for (const auto &[obstacle, names] : files) {
    std::string &part = parts.emplace_back(obstaclePhrase(obstacle));
    if (names[0].empty())
      continue;
    if (names.size() == support.files.size() && names.size() > maxFiles &&
        support.answer != model::Answer::Partly) {
      part += format(": all {0}", counted(names.size(), "file"));
      continue;
    }
    part += ": " + llvm::join(llvm::ArrayRef(names).take_front(maxFiles), ", ");
    if (names.size() > maxFiles)
      part += format(" and {0} more", grouped(names.size() - maxFiles));
  }
  return llvm::join(parts, "; ");
}

/// Whether a driver could change the answer, or is part of it.
bool hasDrivers(const model::GpuSupport &support) {
  return !support.files.empty() && llvm::all_of(support.files, [](const model::FileAnswer &file) {
    return file.answer == model::Answer::Partly ||
           llvm::is_contained({Obstacle::None, Obstacle::OldDriver, Obstacle::DroppedGpu},
                              file.obstacle);
  });
}

std::vector<Row> rowsOf(llvm::ArrayRef<model::GpuSupport> gpus, size_t maxFiles) {
  std::set<llvm::StringRef> files;
  for (const model::GpuSupport &support : gpus)
    for (const model::FileAnswer &file : support.files)
      files.insert(file.file);
  std::vector<Row> rows{{"generation", "GPU", "products", "runs", "drivers", "notes"}};
  for (const model::GpuSupport &support : gpus) {
    const bool isOneOfFleet = llvm::any_of(gpus, [&](const model::GpuSupport &other) {
      return other.gpu == support.gpu && other.driver != support.driver;
    });
    Row row{support.generation,
            support.gpu.name() +
                (isOneOfFleet && support.driver ? "/" + support.driver->name() : ""),
            support.products,
            answerWord(support.answer),
            hasDrivers(support) ? driverRange(support) : "",
            ""};
    if (support.answer != model::Answer::Yes)
      row[5] = obstaclesPhrase(support, files.size() > 1, maxFiles);
    else if (runsFromPtx(support))
      row[5] = "compiles PTX at the first launch";
    Row &last = rows.back();
    if (last[0] != row[0] || row[0].empty() ||
        !std::equal(row.begin() + 3, row.end(), last.begin() + 3)) {
      rows.push_back(std::move(row));
      continue;
    }
    if (!llvm::is_contained(llvm::split(last[1], ' '), row[1]))
      last[1] += " " + row[1];
    if (!row[2].empty() && row[2] != last[2])
      last[2] += (last[2].empty() ? "" : ", ") + row[2];
  }
  if (llvm::all_of(llvm::drop_begin(rows), [](const Row &row) { return row[5].empty(); }))
    rows[0][5].clear();
  return rows;
}

std::string markdownRow(const Row &row) {
  return "| " + llvm::join(llvm::map_range(row, markdownCell), " | ") + " |\n";
}

std::string markdownTable(llvm::ArrayRef<model::GpuSupport> gpus) {
  std::vector<Row> rows =
      hasInstalledPackages(gpus) ? packageTable(gpus, false) : rowsOf(gpus, kMaxFilesNamed);
  for (std::string &title : rows[0])
    if (title = title.empty() ? "notes" : title; llvm::all_of(title, llvm::isLower))
      title[0] = llvm::toUpper(title[0]);
  std::string text = markdownRow(rows[0]) + "|";
  for (size_t column = 0; column < rows[0].size(); ++column)
    text += "---|";
  return text + "\n" + llvm::join(llvm::map_range(llvm::drop_begin(rows), markdownRow), "");
}

} // namespace

std::string answersText(llvm::ArrayRef<model::GpuSupport> gpus, const Style &style) {
  if (hasInstalledPackages(gpus))
    return table(packageTable(gpus, style.verbose), std::string(gpus.size() + 3, 'l'));
  return table(rowsOf(gpus, style.verbose ? SIZE_MAX : kMaxFilesNamed), "llllll");
}

std::string answersMarkdown(const model::Report &report) {
  std::vector<std::string> tables;
  tables.reserve(report.platforms.size());
  for (const model::Report::Platform &platform : report.platforms)
    tables.push_back(
        format("{0}:\n\n{1}", markdownCell(printable(platform.name())),
               platform.foundGpuCode ? markdownTable(platform.gpus) : "No GPU code was found.\n"));
  return tables.empty() ? markdownTable(report.gpus) : llvm::join(tables, "\n");
}

} // namespace kernlink::report
