#include "record/conflicts.h"

#include "launcher/compare/layout.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringMap.h>

namespace kernlink::record {
namespace {

using manifest::Layout;
using manifest::Member;

const char *verbOf(Role role) {
  return role == Role::Launches ? "launches" : role == Role::Refers ? "declares" : "defines";
}

class EntryComparer {
public:
  EntryComparer(const Party &first, const Party &second)
      : first(first), second(second), firstWhere(where(first, second)),
        secondWhere(where(second, first)),
        layouts({first.record->layouts, firstWhere}, {second.record->layouts, secondWhere},
                /*comparesPointees=*/true) {}

  std::optional<Conflict> compare() {
    const Entry &a = *first.entry;
    const Entry &b = *second.entry;
    if (a.isKernel != b.isKernel)
      return differ("the kind", a.isKernel ? "it is a kernel" : "it is a variable",
                    b.isKernel ? "it is a kernel" : "it is a variable");
    // `extern "C" __global__ void f();` is a common way to get at a kernel's handle.
    if (a.role == Role::Refers && a.values.empty())
      return std::nullopt;
    if (a.values.size() != b.values.size())
      return differ("the number of parameters", signatureOf(first), signatureOf(second));
    std::optional<Conflict> doubt;
    for (size_t index = 0; index < a.values.size(); ++index) {
      std::optional<Conflict> conflict = compareValues(index);
      if (conflict && conflict->isCertain)
        return conflict;
      if (!doubt)
        doubt = std::move(conflict);
    }
    return doubt;
  }

private:
  static std::string where(const Party &party, const Party &other) {
    if (party.record->source != other.record->source ||
        party.entry->isUse() == other.entry->isUse())
      return "in " + party.record->source;
    return format("in the {0} that {1} it", party.record->source, verbOf(party.entry->role));
  }

  static const Layout &layoutOf(const Party &party, size_t index) {
    return party.record->layouts[party.entry->values[index].layout];
  }

  static std::string spell(const Party &party, const Layout &layout) {
    const std::vector<Layout> &all = party.record->layouts;
    if (layout.pointee < all.size() && !all[layout.pointee].type.empty())
      return all[layout.pointee].type + " *";
    return layout.type.empty() ? counted(layout.bits / 8, "byte") : layout.type;
  }

  static std::string signatureOf(const Party &party) {
    std::string text;
    for (const Member &value : party.entry->values)
      text += (text.empty() ? "" : ", ") + spell(party, party.record->layouts[value.layout]);
    return "it takes (" + text + ")";
  }

  Conflict differ(const std::string &what, const std::string &inFirst,
                  const std::string &inSecond) const {
    return {first,
            second,
            true,
            what,
            {firstWhere + ", " + inFirst, secondWhere + ", " + inSecond},
            first.entry->name};
  }

  /// Whether some parameter is a pointer only for `party`, where `other` has a number.
  static bool hasPointerForNumber(const Party &party, const Party &other) {
    for (size_t index = 0; index < party.entry->values.size(); ++index)
      if (isPointerForNumber(layoutOf(party, index), layoutOf(other, index)))
        return true;
    return false;
  }

  static bool isPointerForNumber(const Layout &a, const Layout &b) {
    return a.isPointer() && b.isScalar() && !b.isPointer();
  }

  /// As opposed to bytes, which may stand for anything.
  static bool pointsToNumbers(const Party &party, const Layout &layout) {
    const std::vector<Layout> &all = party.record->layouts;
    return layout.pointee < all.size() && all[layout.pointee].isScalar() &&
           all[layout.pointee].bits > 8;
  }

  std::optional<Conflict> compareValues(size_t index) {
    Member ours = first.entry->values[index];
    Member theirs = second.entry->values[index];
    const Layout &a = layoutOf(first, index);
    const Layout &b = layoutOf(second, index);
    ours.name = theirs.name = theirs.name.empty() ? ours.name : theirs.name;
    const std::string subject = first.entry->isKernel
                                    ? format("parameter {0}{1}", index + 1,
                                             ours.name.empty() ? "" : " ('" + ours.name + "')")
                                    : "the type";
    // A declaration may leave out an array's length, or name a class that it does not know.
    if (a.bits == 0 && a.shape == manifest::Shape::Array && b.shape == a.shape) {
      ours.name = theirs.name += "[0]";
      ours.layout = a.members.front().layout;
      theirs.layout = b.members.front().layout;
    }
    if (first.record->layouts[ours.layout].bits == 0)
      return std::nullopt;

    const std::optional<compare::LayoutDifference> difference = layouts.compare(ours, theirs);
    if (!difference) {
      if (!isPointerForNumber(a, b) && !isPointerForNumber(b, a))
        return std::nullopt;
      // An address may be passed as a number on purpose, but not also the other way round.
      Conflict conflict = differ(subject, signatureOf(first), signatureOf(second));
      conflict.isCertain = hasPointerForNumber(first, second) && hasPointerForNumber(second, first);
      return conflict;
    }
    Conflict conflict{first, second, difference->isHarmful(),
                      difference->isBehindPointer ? "the data behind " + subject : subject};
    conflict.isCertain |= pointsToNumbers(first, a) && pointsToNumbers(second, b);
    for (const compare::Remark &note : difference->notes)
      conflict.notes.push_back(note.text);
    const bool isOfDeclaration = a.isScalar() && !first.entry->name.starts_with("_Z");
    conflict.root = isOfDeclaration ? first.entry->name : difference->root;
    if (isOfDeclaration && first.entry->isKernel)
      llvm::append_range(conflict.notes, differ("", signatureOf(first), signatureOf(second)).notes);
    if (!conflict.isCertain)
      conflict.notes.emplace_back("neither file is seen to copy that data; it will be misread if "
                                  "one of them writes it for the other");
    return conflict;
  }

  const Party &first;
  const Party &second;
  const std::string firstWhere;
  const std::string secondWhere;
  compare::LayoutComparer layouts;
};

class ConflictSearch {
public:
  ConflictSearch(llvm::ArrayRef<Part> parts, AreJoined areJoined)
      : parts(parts), areJoined(areJoined) {
    forEachParty([&](const Party &party) {
      if (party.entry->role != Role::Defines)
        return;
      // The linker takes the first.
      std::vector<Party> &known = definitions[party.entry->name];
      if (known.empty() || known.back().part != party.part)
        known.push_back(party);
    });
  }

  std::vector<Conflict> run() {
    forEachParty([&](const Party &party) {
      if (party.entry->role != Role::DefinesOwnCopy)
        holdTo(party, candidatesFor(party));
    });
    std::ranges::stable_sort(conflicts, std::greater(), &Conflict::isCertain);
    return std::move(conflicts);
  }

private:
  void forEachParty(llvm::function_ref<void(const Party &)> visit) const {
    for (const auto [index, part] : llvm::enumerate(parts))
      for (const Record &record : part.records->all)
        for (const Entry &entry : record.entries)
          visit({index, &record, &entry});
  }

  std::vector<Party> candidatesFor(const Party &party) {
    const std::vector<Party> &all = definitions[party.entry->name];
    if (const auto own = std::ranges::lower_bound(all, party.part, {}, &Party::part);
        own != all.end() && own->part == party.part)
      return own->entry == party.entry ? std::vector<Party>() : std::vector{*own};
    std::vector<Party> inArchive;
    std::vector<Party> joined;
    std::vector<Party> elsewhere;
    for (const Party &other : all) {
      if (parts[other.part].file == parts[party.part].file)
        inArchive.push_back(other);
      // What is linked already binds to no object.
      else if (party.entry->crossesFiles && other.entry->crossesFiles &&
               (parts[other.part].isLinked || !parts[party.part].isLinked))
        (areJoined(party.part, other.part) ? joined : elsewhere).push_back(other);
    }
    return !inArchive.empty() ? inArchive : !joined.empty() ? joined : elsewhere;
  }

  void holdTo(const Party &party, llvm::ArrayRef<Party> candidates) {
    std::optional<Conflict> mildest;
    for (const Party &candidate : candidates) {
      std::optional<Conflict> conflict = conflictBetween(party, candidate);
      if (!conflict)
        return;
      if (!mildest || (mildest->isCertain && !conflict->isCertain))
        mildest = std::move(conflict);
    }
    if (!mildest)
      return;
    const auto [known, isNew] = byCause.try_emplace(
        {party.record, mildest->second.record, mildest->isCertain, mildest->root},
        conflicts.size());
    if (isNew)
      conflicts.push_back(std::move(*mildest));
    else
      conflicts[known->second].others.push_back(party.entry);
  }

  llvm::ArrayRef<Part> parts;
  AreJoined areJoined;
  /// By name, in the order of the parts.
  llvm::StringMap<std::vector<Party>> definitions;
  std::vector<Conflict> conflicts;
  std::map<std::tuple<const Record *, const Record *, bool, std::string>, size_t> byCause;
};

} // namespace

std::string Conflict::headline(llvm::StringRef name) const {
  return format("{0} and {1} disagree on {2} of {3} {4}", first.record->source,
                second.record->source, what, second.entry->isKernel ? "kernel" : "device variable",
                name);
}

std::optional<Conflict> conflictBetween(const Party &first, const Party &second) {
  return EntryComparer(first, second).compare();
}

std::vector<Conflict> findConflicts(llvm::ArrayRef<Part> parts, AreJoined areJoined) {
  return ConflictSearch(parts, areJoined).run();
}

std::map<std::string, Conflict> conflictsOfOwnCopies(const Records &records) {
  llvm::StringMap<Party> firsts;
  std::map<std::string, Conflict> conflicts;
  for (const Record &record : records.all) {
    for (const Entry &entry : record.entries) {
      if (entry.role != Role::DefinesOwnCopy)
        continue;
      const Party party{0, &record, &entry};
      if (const auto [first, isNew] = firsts.try_emplace(entry.name, party); !isNew)
        if (auto conflict = conflictBetween(party, first->second); conflict && conflict->isCertain)
          conflicts.try_emplace(entry.name, std::move(*conflict));
    }
  }
  return conflicts;
}

} // namespace kernlink::record
