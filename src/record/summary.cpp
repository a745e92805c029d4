#include "record/summary.h"

#include "launcher/compare/acceptance.h"
#include "support/limits.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <deque>

namespace kernlink::record {
namespace {

using llvm::StringRef;
using manifest::Entity;
using manifest::Layout;
using manifest::Member;

/// Compilers describe a type that has no name by the path of its file.
std::string withoutPaths(StringRef name) {
  return name.contains(" at ") ? "" : name.take_front(kMaxLinkRecordWordBytes).str();
}

/// Copies the layouts that values need from one manifest into a record.
class LayoutCopier {
public:
  LayoutCopier(const std::vector<Layout> &from, std::vector<Layout> &into,
               std::vector<unsigned> &depths)
      : from(from), into(into), depths(depths) {}

  Member copy(const Member &member) {
    return {withoutPaths(member.name), member.bitOffset, copy(member.layout), {}};
  }

  /// For the pointers that were copied so far.
  void copyPointees() {
    for (; !pointers.empty(); pointers.pop_front()) {
      const uint64_t pointee = copy(from[pointers.front()].pointee);
      into[copies[pointers.front()]].pointee = pointee;
    }
  }

private:
  uint64_t copy(uint64_t index) {
    if (const auto known = copies.find(index); known != copies.end())
      return known->second;
    const Layout &original = from[index];
    Layout layout{original.shape, withoutPaths(original.type), original.bits, {}, {}};
    layout.isCopied = original.isCopied;
    layout.place.inSystemHeader = original.place.inSystemHeader;
    unsigned depth = 1;
    for (const Member &member : original.members)
      depth = std::max(depth, depths[layout.members.emplace_back(copy(member)).layout] + 1);
    // Of a union without members, only the size is compared.
    if (depth > kMaxLinkRecordDepth || layout.members.size() > kMaxLinkRecordMembers) {
      layout.shape = manifest::Shape::Union;
      layout.members.clear();
      depth = 1;
    }
    if (original.pointee != manifest::kNoLayout)
      pointers.push_back(index);
    into.push_back(std::move(layout));
    depths.push_back(depth);
    return copies[index] = into.size() - 1;
  }

  const std::vector<Layout> &from;
  std::vector<Layout> &into;
  std::vector<unsigned> &depths;
  llvm::DenseMap<uint64_t, uint64_t> copies;
  std::deque<uint64_t> pointers;
};

} // namespace

std::string withoutStubMark(StringRef symbol) {
  constexpr StringRef kMark = "__device_stub__";
  if (symbol.consume_front(kMark))
    return symbol.str();
  const auto [before, after] = symbol.split(kMark);
  // The number before the mark is the length of the name with it. It may follow another number.
  for (size_t start = before.rtrim("0123456789").size(); start < before.size(); ++start)
    if (size_t length = 0; !before.substr(start).getAsInteger(10, length) &&
                           length > kMark.size() && length - kMark.size() <= after.size())
      return (before.take_front(start) + llvm::Twine(length - kMark.size()) + after).str();
  return symbol.str();
}

void addEntries(llvm::ArrayRef<const manifest::Manifest *> sides, Record &record) {
  compare::Acceptances acceptances(*sides.front());
  llvm::StringSet<> names;
  std::vector<unsigned> depths;
  for (const manifest::Manifest *side : sides) {
    LayoutCopier layouts(side->layouts, record.layouts, depths);
    const auto add = [&](const Entity &entity, Role role) {
      const std::string name = withoutStubMark(entity.hostSymbol);
      if (name.empty() || entity.values.size() > kMaxLinkRecordMembers ||
          !names.insert(name).second)
        return;
      if (const auto comment = acceptances.around(entity.place);
          comment && comment->targets.empty())
        return;
      Entry &entry = record.entries.emplace_back(Entry{name, entity.isKernel, role});
      for (const Member &value : entity.values)
        entry.values.push_back(layouts.copy(value));
    };
    for (const Entity &entity : side->entities)
      if (!entity.hasOwnHandle)
        add(entity, Role::Defines);
    for (const Entity &entity : side->references)
      add(entity, entity.isLaunched ? Role::Launches : Role::Refers);
    layouts.copyPointees();
    // Most of a library's kernels may be such copies, so what they point to is left out. A name
    // fixes the layout of the numbers and pointers in it.
    const auto isScalar = [&](const Member &value) {
      return side->layouts[value.layout].isScalar();
    };
    for (const Entity &entity : side->entities)
      if (entity.hasOwnHandle && !llvm::all_of(entity.values, isScalar))
        add(entity, Role::DefinesOwnCopy);
  }
}

} // namespace kernlink::record
