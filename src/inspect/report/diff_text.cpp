#include "inspect/report/table.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace kernlink::report {
namespace {

template <class Item, class Describe>
std::string diffSection(const char *title, const std::vector<Item> &items, const Style &style,
                        Describe describe) {
  constexpr size_t kMaxShown = 10;
  if (items.empty())
    return "";
  std::string text = format("{0} ({1}):\n", title, grouped(items.size()));
  const size_t shown = style.verbose ? items.size() : std::min(items.size(), kMaxShown);
  for (const Item &item : llvm::ArrayRef(items).take_front(shown))
    text += "  " + describe(item) + "\n";
  if (shown < items.size())
    text += format("  and {0} more; --verbose shows all\n", grouped(items.size() - shown));
  return text;
}

std::string gpusLine(const char *title, llvm::ArrayRef<model::GpuSupport> gpus) {
  std::vector<std::string> names;
  for (const model::GpuSupport &gpu : gpus)
    names.push_back(gpu.gpu.name() + (gpu.products.empty() ? "" : " (" + gpu.products + ")") +
                    (gpu.answer == model::Answer::Partly ? " in part" : ""));
  return names.empty() ? "" : format("{0}: {1}\n", title, llvm::join(names, ", "));
}

std::string driverLines(llvm::ArrayRef<model::Difference::Change> changes) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> gpus;
  for (const model::Difference::Change &change : changes)
    gpus[{change.before, change.after}].push_back(change.subject);
  std::string text;
  for (const auto &[drivers, names] : gpus)
    text += format("oldest driver raised: {0} -> {1}, on {2}\n", drivers.first, drivers.second,
                   llvm::join(names, ", "));
  return text;
}

std::string sizeLine(const model::Difference &difference) {
  const auto before = static_cast<double>(difference.bytesBefore);
  const auto after = static_cast<double>(difference.bytesAfter);
  if (before == after || before == 0)
    return "";
  return format("size: {0} -> {1} ({2}{3:f0}%)\n", byteSize(difference.bytesBefore),
                byteSize(difference.bytesAfter), after > before ? "+" : "-",
                std::abs(after - before) * 100 / before);
}

std::string diffVerdict(const model::Difference &difference) {
  std::vector<llvm::StringRef> failed;
  std::vector<llvm::StringRef> allowed;
  for (const auto &[loss, name] : model::kLossNames)
    if (difference.has(loss))
      (difference.failures.contains(loss) ? failed : allowed).emplace_back(name);
  std::string text = difference.unread.empty()
                         ? "the new release keeps every GPU, driver, kernel and layout"
                         : "nothing is lost from the images that could be read";
  if (!failed.empty())
    text = "the new release is worse in: " + llvm::join(failed, ", ");
  else if (!allowed.empty())
    text = "--fail-on allows the changes in: " + llvm::join(allowed, ", ");
  return format("kernlink: {0}: {1}\n", verdictWord(difference.verdict()), text);
}

} // namespace

std::string diffText(const model::Difference &difference, const Style &style) {
  const auto name = [&](const std::string &kernel) {
    return shortened(shownName(kernel, style), style.verbose || style.mangled ? SIZE_MAX : 160);
  };
  const auto change = [&](const model::Difference::Change &item) {
    return format("{0}: {1} -> {2}", name(item.subject), item.before, item.after);
  };
  const auto targets = [](const char *title, const std::vector<std::string> &names) {
    return names.empty() ? "" : format("{0}: {1}\n", title, llvm::join(names, ", "));
  };
  const auto path = [](const std::string &file) { return printable(file); };
  return gpusLine("lost GPUs", difference.lostGpus) +
         gpusLine("gained GPUs", difference.gainedGpus) + driverLines(difference.raisedDrivers) +
         diffSection("kernels that became hollow stubs, with the GPUs that they work on",
                     difference.hollowedKernels, style, change) +
         diffSection("lost variables", difference.lostVariables, style, name) +
         diffSection("lost files", difference.lostFiles, style, path) +
         diffSection("gained files", difference.gainedFiles, style, path) + sizeLine(difference) +
         targets("lost targets", difference.lostTargets) +
         targets("gained targets", difference.gainedTargets) +
         diffSection("lost kernels", difference.lostKernels, style, name) +
         diffSection("kernels that lost a target", difference.narrowedKernels, style, change) +
         diffSection("changed layouts, as parameter bytes", difference.changedLayouts, style,
                     change) +
         diffSection("gained kernels", difference.gainedKernels, style, name) +
         diffVerdict(difference);
}

} // namespace kernlink::report
