#include "inspect/diff/diff.h"
#include "inspect/commands/common.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::commands {
namespace {

llvm::Expected<std::set<model::Loss>> lossesNamed(llvm::ArrayRef<std::string> lists) {
  const std::string text = lists.empty() ? "all" : llvm::StringRef(llvm::join(lists, ",")).lower();
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words, " \t\r\n,;|");
  if (words.empty())
    words.push_back("");
  std::set<model::Loss> losses;
  for (const llvm::StringRef word : words) {
    bool isKnown = word == "none";
    for (const auto &[loss, name] : model::kLossNames) {
      if (word == "all" || word.rtrim('s') == llvm::StringRef(name).rtrim('s')) {
        losses.insert(loss);
        isKnown = true;
      }
    }
    if (!isKnown)
      return fail("--fail-on '{0}' is not one of {1}, all or none", word,
                  llvm::join(llvm::to_vector_of<llvm::StringRef>(
                                 llvm::make_second_range(model::kLossNames)),
                             ", "));
  }
  return losses;
}

} // namespace

llvm::Expected<model::Difference> diff(const DiffOptions &options,
                                       const model::ProgressListener &onProgress) {
  KL_TRY(std::set<model::Loss> failures, lossesNamed(options.failOn));
  KL_TRY(const rules::Question question, questionOf(options, options));
  model::NamePool names;
  const scan::Options scanOptions = scanOptionsOf(options, question, onProgress);
  std::vector<model::File> before = scan::scanPaths(options.before, scanOptions, names);
  std::vector<model::File> after = scan::scanPaths(options.after, scanOptions, names);

  std::vector<model::Finding> unread = rules::unreadParts(before);
  llvm::append_range(unread, rules::unreadParts(after));
  model::Difference difference;
  if (llvm::all_of(unread, std::mem_fn(&model::Finding::isOpaqueImage)) &&
      !(before.empty() && after.empty()))
    difference = rules::diff(before, after, question);
  difference.isCompared &= options.kernels.empty() || difference.kernels != 0;
  difference.unread = std::move(unread);
  std::erase_if(failures,
                [&](model::Loss loss) { return !difference.isCompared || !difference.has(loss); });
  difference.failures = std::move(failures);
  return difference;
}

} // namespace kernlink::commands
