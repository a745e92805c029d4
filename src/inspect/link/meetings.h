// Which of the inputs the loader binds to each other. docs/environments.md states the model for
// users.
#pragma once

#include "inspect/link/linked_file.h"

#include <map>
#include <set>
#include <unordered_map>

namespace kernlink::rules {

/// Two files that can be in one scope of the loader.
struct Meeting {
  const LinkedFile *first; ///< It is searched before the other, or may be.
  const LinkedFile *second;
  bool isCertain; ///< One of the inputs loads both.

  /// Libraries that merely lie in one folder are seldom loaded together.
  bool isLikely() const { return isCertain || (first->file.isNamed && second->file.isNamed); }
  /// Completes "…, the loader gives".
  const char *condition() const {
    return isCertain ? "as they are loaded together" : "in a process that loads both";
  }
  auto operator<=>(const Meeting &) const = default;
};

std::optional<Meeting> meetingOf(const LinkedFile &a, const LinkedFile &b);

/// Collects things of several files by name, to find the pairs that meet.
template <class Item> class Namesakes {
public:
  struct Pair {
    Item first;
    Item second;
  };
  using Pairs = std::map<Meeting, std::vector<Pair>>;

  void add(model::Name name, const LinkedFile &file, const Item &item) {

    std::vector<std::pair<const LinkedFile *, Item>> &known = items[name];
    if (known.empty())
      order.push_back(name);
    if (known.empty() || known.back().first != &file)
      known.emplace_back(&file, item);
  }

  /// Each item that has `clashes(first, second)` with one before it, paired with the earliest.
  template <class Clashes> Pairs pairs(Clashes clashes) const {
    Pairs found;
    for (const model::Name name : order) {
      const auto &known = items.at(name);
      std::set<const LinkedFile *> paired;
      for (size_t early = 0; early < known.size(); ++early) {
        for (size_t late = early + 1; late < known.size(); ++late) {
          std::optional<Meeting> meeting = meetingOf(*known[early].first, *known[late].first);
          if (!meeting)
            continue;
          Pair pair{known[early].second, known[late].second};
          if (meeting->first != known[early].first)
            std::swap(pair.first, pair.second);
          if (clashes(*meeting, pair.first, pair.second) && paired.insert(meeting->second).second)
            found[*meeting].push_back(pair);
        }
      }
    }
    return found;
  }

private:
  std::unordered_map<model::Name, std::vector<std::pair<const LinkedFile *, Item>>> items;
  std::vector<model::Name> order;
};

/// Whether the loader binds the two definitions to one.
bool areBound(const Meeting &meeting, const model::Export &first, const model::Export &second);

using ReplacedFunctions = Namesakes<const model::SharedFunction *>::Pairs;

/// The functions that the loader is likely to replace with another file's.
ReplacedFunctions replacedFunctions(llvm::ArrayRef<LinkedFile> files);

} // namespace kernlink::rules
