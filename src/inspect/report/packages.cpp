// The table of an environment: a row for each package, and a column for each GPU.
#include "inspect/report/table.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <map>

namespace kernlink::report {
namespace {

std::string columnTitle(const model::GpuSupport &gpu, bool showsDriver) {
  const bool isOneProduct = !gpu.products.empty() && !llvm::StringRef(gpu.products).contains(',');
  return (isOneProduct ? gpu.products : gpu.gpu.name()) +
         (showsDriver && gpu.driver ? "/" + gpu.driver->name() : "");
}

/// What is in the way, and where the package partly runs, of which file.
std::string packageNotes(const PackageRow &row, bool isVerbose) {
  using Names = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;
  std::map<std::string, Names> parts;
  for (const auto &files : row.files) {
    // A file that fails by itself says more than those that need it.
    const bool hasOwnCause = llvm::any_of(files, [](const model::FileAnswer *file) {
      return file->answer == model::Answer::No &&
             (file->needed.empty() || file->obstacle == model::Obstacle::AbsentOption);
    });
    for (const model::FileAnswer *file : files) {
      if (file->answer < file->packageAnswer || file->answer == model::Answer::Yes ||
          (hasOwnCause && !file->needed.empty() && file->obstacle != model::Obstacle::AbsentOption))
        continue;
      const std::string name = printable(llvm::sys::path::filename(file->relativeFile));
      if (file->packageAnswer == model::Answer::No &&
          file->obstacle != model::Obstacle::AbsentOption) {
        Names &names = parts[file->needed.empty() ? obstaclePhrase(file->obstacle) : "needs"];
        if (!file->needed.empty())
          names.insert(printable(file->needed));
      } else if (file->needed.empty()) {
        parts[format("{0} in", obstaclePhrase(file->obstacle))].insert(name);
      } else {
        parts[file->obstacle == model::Obstacle::AbsentOption ? "not installed:" : "parts need"]
            .insert(printable(file->needed));
      }
    }
  }
  std::vector<std::string> notes;
  for (const auto &[phrase, names] : parts) {
    const llvm::ArrayRef<std::string> shown =
        names.getArrayRef().take_front(isVerbose ? names.size() : 3);
    notes.push_back(
        llvm::StringRef(format("{0} {1}{2}", phrase, llvm::join(shown, ", "),
                               shown.size() < names.size()
                                   ? format(" and {0} more", names.size() - shown.size())
                                   : ""))
            .rtrim()
            .str());
  }
  return llvm::join(notes, "; ");
}

} // namespace

std::vector<PackageRow> packageRows(llvm::ArrayRef<model::GpuSupport> gpus) {
  std::map<std::tuple<bool, std::string, std::string>, PackageRow> rows;
  for (const auto [column, gpu] : llvm::enumerate(gpus)) {
    for (const model::FileAnswer &file : gpu.files) {
      const model::Package package =
          file.package.key.empty() ? model::Package{file.file, file.file} : file.package;
      PackageRow &row = rows[{!package.isInstalled, package.name, package.key}];
      row.package = package;
      row.files.resize(gpus.size());
      row.files[column].push_back(&file);
    }
  }
  return {llvm::make_second_range(rows).begin(), llvm::make_second_range(rows).end()};
}

bool hasInstalledPackages(llvm::ArrayRef<model::GpuSupport> gpus) {
  return llvm::any_of(gpus, [](const model::GpuSupport &gpu) {
    return llvm::any_of(gpu.files,
                        [](const model::FileAnswer &file) { return file.package.isInstalled; });
  });
}

std::vector<std::vector<std::string>> packageTable(llvm::ArrayRef<model::GpuSupport> gpus,
                                                   bool isVerbose) {
  const bool showsDrivers = llvm::any_of(
      gpus, [&](const model::GpuSupport &gpu) { return gpu.driver != gpus[0].driver; });
  std::vector<std::vector<std::string>> rows{{"package", "version"}};
  std::vector<std::string> drivers{"oldest driver", ""};
  for (const model::GpuSupport &gpu : gpus) {
    rows[0].push_back(columnTitle(gpu, showsDrivers));
    drivers.push_back(gpu.oldestDriver ? gpu.oldestDriver->name() : "any");
  }
  rows[0].emplace_back("notes");
  for (const PackageRow &row : packageRows(gpus)) {
    std::vector<std::string> &cells =
        rows.emplace_back(std::vector{printable(row.package.name), printable(row.package.version)});
    for (const auto &files : row.files)
      cells.emplace_back(files.empty() ? "-" : answerWord(files[0]->packageAnswer));
    cells.push_back(packageNotes(row, isVerbose));
  }
  drivers.emplace_back();
  rows.push_back(std::move(drivers));
  return rows;
}

} // namespace kernlink::report
