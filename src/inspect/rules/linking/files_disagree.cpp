#include "inspect/rules/each_rule.h"
#include "inspect/rules/linking/diversions.h"

namespace kernlink::rules {
namespace {

model::Finding &addDisagreement(const LinkedFile &file, const model::Binary *binary, bool isCertain,
                                Findings &findings) {
  model::Finding &finding = findings.emplace_back(
      file.finding(isCertain ? model::Severity::Error : model::Severity::Warning, binary));
  finding.runtimeError = "none: device code reads other bytes than were meant for it";
  finding.fix = "declare it in one header, and compile both files with the same macros and flags";
  return finding;
}

void reportConflict(const RecordedConflict &found, const Inputs &inputs, Findings &findings) {
  const record::Conflict &conflict = found.conflict;
  std::vector<const record::Entry *> entries = conflict.others;
  entries.push_back(conflict.first.entry);
  model::NamePool names;
  if (llvm::none_of(entries, [&, filter = inputs.question.filter](const record::Entry *entry) {
        return filter.matches(names.intern(entry->name));
      }))
    return;
  model::Finding &finding = addDisagreement(*found.first.file, found.first.binary,
                                            conflict.isCertain && found.areJoined, findings);
  finding.message = conflict.headline(shortName(conflict.first.entry->name));
  finding.notes = conflict.notes;
  if (found.second.binary != found.first.binary)
    finding.notes.push_back(format("{0} is in {1}{2}", conflict.second.record->source,
                                   displayName(found.second.file->file, *found.second.binary),
                                   found.areJoined ? "" : ", which may be linked with it"));
  if (!conflict.others.empty())
    finding.notes.push_back(format("the same goes for {0} more, such as {1}",
                                   grouped(conflict.others.size()),
                                   shortName(conflict.others.front()->name)));
  for (const record::Entry *entry : entries)
    (entry->isKernel ? finding.kernels : finding.variables).push_back(entry->name);
  llvm::sort(finding.kernels);
  llvm::sort(finding.variables);
}

/// The kernels of which several modules register one handle.
std::vector<Diversion> sharedHandles(const LinkedFile &file) {
  std::vector<Diversion> shared;
  std::unordered_map<uint64_t, std::pair<const LinkedModule *, model::Name>> firsts;
  for (const LinkedModule &linked : file.modules) {
    linked.forEachRegistration([&](const model::Registration &kernel) {
      const auto [first, name] =
          firsts.try_emplace(kernel.handle, &linked, kernel.name).first->second;
      if (kernel.handle != 0 && first != &linked && name == kernel.name)
        shared.push_back({kernel.name, &linked, first});
    });
  }
  return shared;
}

/// The code of each module's kernels, in the first image that has it.
class CodeByName {
public:
  const model::Kernel *of(const LinkedModule &linked, model::Name name) {
    const auto [known, isNew] = modules.try_emplace(&linked);
    for (size_t index = 0; isNew && index < linked.kernels.size(); ++index)
      for (const model::Kernel *code : linked.kernels[index].code)
        if (code)
          known->second.try_emplace(linked.kernels[index].name, code);
    const auto found = known->second.find(name);
    return found == known->second.end() ? nullptr : found->second;
  }

private:
  std::map<const LinkedModule *, std::unordered_map<model::Name, const model::Kernel *>> modules;
};

/// One launcher packs the arguments for the copies of a kernel in two modules.
void reportTwoLayouts(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  const model::Binary *binary = file.linkedBinary();
  if (!binary)
    return;
  std::set<std::string> told;
  for (const model::Finding &finding : findings)
    told.insert(finding.kernels.begin(), finding.kernels.end());
  const std::map<std::string, record::Conflict> recorded =
      binary->records ? record::conflictsOfOwnCopies(*binary->records)
                      : std::map<std::string, record::Conflict>();
  CodeByName code;
  std::vector<model::Name> kernels;
  std::vector<std::string> notes;
  const auto compare = [&](const Diversion &diversion, bool hasOneHandle) {
    const std::string name(diversion.kernel.view());
    const model::Kernel *own = code.of(*diversion.own, diversion.kernel);
    const model::Kernel *other = code.of(*diversion.launched, diversion.kernel);
    const auto conflict = recorded.find(name);
    const bool differ =
        conflict != recorded.end() || (own && other && !haveSameSizes(*own, *other));
    if (!differ || (!hasOneHandle && !diversion.isCertain()) || !told.insert(name).second)
      return;
    if (conflict != recorded.end()) {
      reportConflict({conflict->second, {&file, binary}, {&file, binary}}, inputs, findings);
      return;
    }
    kernels.push_back(diversion.kernel);
    if (kernels.size() <= kExamples)
      notes.push_back(format("the parameters of {0} have {1} bytes in {2}, and {3} in {4}",
                             shortName(name), shortened(layoutPhrase(*own), 80),
                             sourcePhrase(*diversion.own), shortened(layoutPhrase(*other), 80),
                             sourcePhrase(*diversion.launched)));
  };
  for (const Diversion &diversion : sharedHandles(file))
    compare(diversion, /*hasOneHandle=*/true);
  for (const Diversion &diversion : diversionsOf(file, inputs.replaced))
    compare(diversion, /*hasOneHandle=*/false);
  if (kernels.empty())
    return;
  model::Finding &finding = addDisagreement(file, nullptr, /*isCertain=*/true, findings);
  finding.kernels = sortedNames(kernels);
  finding.message = format("two files have different parameters for {0}, and share one launcher",
                           kernelsPhrase(finding.kernels));
  finding.notes = std::move(notes);
}

} // namespace

void filesDisagree(const LinkedFile &file, const Inputs &inputs, Findings &findings) {
  for (const RecordedConflict &found : inputs.conflicts)
    if (found.first.file == &file)
      reportConflict(found, inputs, findings);
  reportTwoLayouts(file, inputs, findings);
}

} // namespace kernlink::rules
