#include "inspect/rules/linking/link_records.h"

#include "inspect/link/meetings.h"

namespace kernlink::rules {
namespace {

using Place = RecordedConflict::Place;

bool areJoined(const Place &a, const Place &b) {
  if (a.file == b.file)
    return true;
  if (!a.file->linkedBinary() || !b.file->linkedBinary())
    return a.file->file.isNamed && b.file->file.isNamed;
  const std::optional<Meeting> meeting = meetingOf(*a.file, *b.file);
  return meeting && meeting->isLikely();
}

/// A kernel that two libraries export is bound to the first one's.
void addInterposed(llvm::ArrayRef<Place> places, std::vector<RecordedConflict> &found) {
  struct Definition {
    const Place *place;
    record::Party party;
    const model::Export *exported;
  };
  Namesakes<Definition> definitions;
  for (const Place &place : places) {
    if (!place.file->linkedBinary())
      continue;
    llvm::StringMap<const model::Registration *> exported;
    for (const model::Module &module : place.binary->modules)
      for (const model::Registration &kernel : module.kernels)
        if (!kernel.exported.symbol.empty())
          exported[llvm::StringRef(kernel.name.view())] = &kernel;
    for (const record::Record &record : place.binary->records->all)
      for (const record::Entry &entry : record.entries)
        if (const model::Registration *kernel = exported.lookup(entry.name);
            kernel && entry.role == record::Role::Defines)
          definitions.add(kernel->name, *place.file,
                          {&place, {0, &record, &entry}, &kernel->exported});
  }
  std::ignore = definitions.pairs(
      [&](const Meeting &meeting, const Definition &winner, const Definition &loser) {
        const std::optional<record::Conflict> conflict =
            meeting.isCertain && areBound(meeting, *winner.exported, *loser.exported)
                ? record::conflictBetween(loser.party, winner.party)
                : std::nullopt;
        if (conflict)
          found.push_back({*conflict, *loser.place, *winner.place});
        return conflict.has_value();
      });
}

uint64_t registrationsOf(const model::Module &module) {
  return module.kernels.size() + module.variables.size();
}

} // namespace

std::vector<RecordedConflict> recordedConflicts(llvm::ArrayRef<LinkedFile> files) {
  std::vector<record::Part> parts;
  std::vector<Place> places;
  for (const auto [index, file] : llvm::enumerate(files)) {
    for (const model::Binary &binary : file.file.binaries) {
      if (!binary.records)
        continue;
      parts.push_back({binary.records.get(), index, binary.isLinked});
      places.push_back({&file, &binary});
    }
  }
  const auto arePartsJoined = [&](size_t a, size_t b) { return areJoined(places[a], places[b]); };
  std::vector<RecordedConflict> found;
  for (const record::Conflict &conflict : record::findConflicts(parts, arePartsJoined))
    found.push_back({conflict, places[conflict.first.part], places[conflict.second.part],
                     arePartsJoined(conflict.first.part, conflict.second.part)});
  addInterposed(places, found);
  return found;
}

/// A record does not say where its module is, but how much it registers. A device link makes one
/// module of many, which is verified if their records account for all of it.
void countModules(const LinkedFile &file, model::Report &report) {
  for (const model::Binary &binary : file.file.binaries) {
    std::multiset<uint64_t> single;
    uint64_t relocatable = 0;
    if (binary.records) {
      for (const record::Record &record : binary.records->all) {
        if (record.isVerified && record.isRelocatable)
          relocatable += record.registrations;
        else if (record.isVerified)
          single.insert(record.registrations);
      }
    }
    uint64_t others = 0;
    uint64_t theirRegistrations = 0;
    for (const model::Module &module : binary.modules) {
      const uint64_t count = registrationsOf(module);
      if (count == 0 || module.loading == model::Loading::ByHand ||
          module.loading == model::Loading::LinkInput)
        continue;
      ++report.modules;
      if (single.extract(count)) {
        ++report.verifiedModules;
      } else {
        ++others;
        theirRegistrations += count;
      }
    }
    if (relocatable >= theirRegistrations)
      report.verifiedModules += others;
  }
}

} // namespace kernlink::rules
