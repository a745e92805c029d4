#include "inspect/report/table.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace kernlink::report {
namespace {

using model::Severity;

constexpr size_t kMaxDetailed = 12;
constexpr size_t kMaxExplained = 6;
constexpr size_t kMaxLikewise = 5;

std::string painted(const std::string &text, const char *ansi, const Style &style) {
  return style.color ? format("\033[{0}m{1}\033[0m", ansi, text) : text;
}

std::string label(Severity severity, const Style &style) {
  using enum Severity;
  return painted(
      std::string(severityWord(severity)) + ":",
      wordFor(severity, {{Error, "1;31"}, {NotChecked, "1;33"}, {Warning, "1;35"}, {Note, "1;36"}}),
      style);
}

std::string details(const model::Finding &finding, const Style &style) {
  std::string text;
  const auto addLine = [&](const std::string &line) { text += ">>> " + printable(line) + "\n"; };
  for (const std::string &note : finding.notes)
    addLine(note);
  if (style.verbose && finding.kernels.size() + finding.variables.size() > 1)
    for (const std::string &name :
         llvm::concat<const std::string>(finding.kernels, finding.variables))
      addLine("  " + shownName(name, style));
  if (!finding.runtimeError.empty())
    addLine("at run time: " + finding.runtimeError);
  if (!finding.fix.empty())
    addLine("fix: " + finding.fix);
  return text;
}

using Group = std::vector<const model::Finding *>;

/// A cause that depends on the machine, or on what we can read, repeats for many files and GPUs.
std::vector<Group> groupByCause(llvm::ArrayRef<model::Finding> findings) {
  std::vector<Group> groups;
  std::map<std::tuple<const model::RuleInfo *, Severity, uint8_t, llvm::StringRef>, size_t> places;
  for (const model::Finding &finding : findings) {
    if (finding.isBadInput || finding.isExpected) // The first go to standard error.
      continue;
    const bool repeats = !finding.gpu.empty() || finding.id() == "unreadable";
    const auto key = finding.isAboutMachine
                         ? decltype(places)::key_type{nullptr, {}, 0, finding.message}
                         : decltype(places)::key_type{finding.rule, finding.severity,
                                                      finding.variant, finding.origin.package.key};
    const size_t place =
        repeats ? places.try_emplace(key, groups.size()).first->second : groups.size();
    groups.resize(std::max(groups.size(), place + 1));
    groups[place].push_back(&finding);
  }
  return groups;
}

/// "a.so on sm_80, sm_86", for each file of the findings.
std::vector<std::string> placesOf(llvm::ArrayRef<const model::Finding *> findings) {
  llvm::MapVector<llvm::StringRef, llvm::SetVector<llvm::StringRef>> gpus;
  for (const model::Finding *finding : findings) {
    auto &ofFile = gpus[finding->file];
    if (!finding->gpu.empty())
      ofFile.insert(finding->gpu);
  }
  std::vector<std::string> places;
  for (const auto &[file, names] : gpus)
    places.push_back(printable(file) + (names.empty() ? "" : " on " + llvm::join(names, ", ")));
  return places;
}

std::string likewise(llvm::ArrayRef<const model::Finding *> others) {
  const std::vector<std::string> places = placesOf(others);
  std::string text;
  for (const std::string &place : llvm::ArrayRef(places).take_front(kMaxLikewise))
    text += ">>> likewise: " + place + "\n";
  if (places.size() > kMaxLikewise)
    text += format(">>> and {0}; --verbose shows all\n",
                   counted(places.size() - kMaxLikewise, "more file"));
  return text;
}

/// One line for all that a healthy library has too.
std::string expectedLine(llvm::ArrayRef<model::Finding> findings, const Style &style) {
  Group expected;
  std::set<std::string_view> ids;
  std::set<llvm::StringRef> files;
  llvm::DenseSet<llvm::StringRef> kernels;
  for (const model::Finding &finding :
       llvm::make_filter_range(findings, std::mem_fn(&model::Finding::isExpected))) {
    expected.push_back(&finding);
    ids.insert(finding.id());
    files.insert(finding.file);
    kernels.insert_range(finding.kernels);
  }
  if (llvm::any_of(expected, [](const model::Finding *finding) {
        return finding->origin.package.isInstalled;
      }))
    return format("kernlink: {0} {1}: kernels for other GPUs, and other matters for their authors; "
                  "--verbose has more\n",
                  label(expected[0]->severity, style), counted(files.size(), "file"));
  if (expected.size() <= 1 || kernels.empty())
    return expected.empty() ? "" : headline(*expected[0], style);
  return format("kernlink: {0} {1}: {2} for other GPUs, or only {3}; --verbose has more [{4}]\n",
                label(expected[0]->severity, style),
                files.size() == 1 ? printable(*files.begin()) : counted(files.size(), "file"),
                counted(kernels.size(), "kernel") + (kernels.size() == 1 ? " is" : " are"),
                kernels.size() == 1 ? "a placeholder" : "placeholders", llvm::join(ids, ", "));
}

std::string findingsText(llvm::ArrayRef<model::Finding> findings, const Style &style) {
  std::string text;
  if (style.verbose) {
    for (const model::Finding &finding : findings)
      if (!finding.isBadInput)
        text += headline(finding, style) + details(finding, style);
    return text;
  }
  std::set<std::tuple<const model::RuleInfo *, uint8_t, std::string>> detailed;
  for (const Group &group : groupByCause(findings)) {
    const model::Finding &first = *group[0];
    text += headline(first, style);
    // The table has said what a warning about an installed package comes to.
    const bool isBrief = first.severity == Severity::Note ||
                         (first.severity == Severity::Warning && first.origin.package.isInstalled);
    if (!isBrief && detailed.size() < kMaxDetailed &&
        detailed.emplace(first.rule, first.variant, first.file).second)
      text += details(first, style);
    if (!first.isAboutMachine)
      text += likewise(llvm::ArrayRef(group).drop_front());
  }
  return text + expectedLine(findings, style);
}

std::string staleText(llvm::ArrayRef<model::StaleLine> lines, const Style &style) {
  if (lines.empty())
    return "";
  std::string text = format("kernlink: {0} {1} of the baseline {2} stale, and can go\n",
                            label(Severity::Note, style), counted(lines.size(), "line"),
                            lines.size() == 1 ? "is" : "are");
  for (const model::StaleLine &line : lines.take_front(style.verbose ? lines.size() : kMaxLikewise))
    text += format(">>> line {0}: {1}\n", line.number, shortened(printable(line.text), 160));
  return text;
}

bool showsTable(const model::Report &report, const Style &style) {
  // Without --gpu, a broken link makes every row a no.
  return report.foundGpuCode && !report.gpus.empty() &&
         (report.gpusWereAsked || style.verbose || hasInstalledPackages(report.gpus) ||
          report.verdict() != model::Verdict::Failed);
}

std::string wherePhrase(const model::Report &report) {
  using enum model::Answer;
  // An ok has to say why it holds although a GPU that was named is no yes.
  const char *excuse = ", as only kernels for newer GPUs are absent";
  if (report.verdict() != model::Verdict::Ok)
    excuse = "";
  else if (report.accepted != 0)
    excuse = ", which the baseline accepts";
  else if (hasInstalledPackages(report.gpus))
    excuse = ", as no package fails as a whole";
  const bool isFleet = llvm::any_of(report.gpus, [&](const model::GpuSupport &row) {
    return row.gpu == report.gpus[0].gpu && row.driver != report.gpus[0].driver;
  });
  std::string text;
  const auto add = [&](const char *phrase, model::Answer answer, bool isFromPtx, const char *why) {
    llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
    for (const model::GpuSupport &support : report.gpus)
      if (support.answer == answer && isFromPtx == (answer == Yes && runsFromPtx(support)))
        names.insert(support.gpu.name() +
                     (isFleet && support.driver ? "/" + support.driver->name() : ""));
    if (!names.empty())
      text += format("; {0} {1}{2}", phrase, llvm::join(names, ", "), why);
  };
  add("runs on", Yes, false, "");
  add("runs from PTX on", Yes, true, "");
  if (report.gpusWereAsked) {
    add("runs partly on", Partly, false, excuse);
    add("does not run on", No, false, excuse);
    add("not checked on", NotChecked, false, excuse);
  }
  return text;
}

std::string verdictLine(const model::Report &report, llvm::StringRef subject, const Style &style) {
  const model::Verdict verdict = report.verdict();
  std::string text = printable(subject) + ": ";
  if (verdict == model::Verdict::Ok)
    text += painted("ok:", "1;32", style);
  else
    text += verdict == model::Verdict::Failed ? painted("failed:", "1;31", style)
                                              : painted("not checked:", "1;33", style);

  // As many as were printed: a cause counts once.
  std::map<Severity, uint64_t> causes;
  for (const Group &group : groupByCause(report.findings))
    ++causes[group[0]->severity];
  bool hasExpectedWarning = false;
  for (const model::Finding &finding : report.findings) {
    causes[finding.severity] += finding.isBadInput;
    hasExpectedWarning |= finding.isExpected && finding.severity == Severity::Warning;
  }
  causes[Severity::Warning] += hasExpectedWarning;

  std::vector<std::string> parts;
  for (const auto &[severity, noun] : {std::pair{Severity::Error, "error"},
                                       {Severity::NotChecked, "unread part"},
                                       {Severity::Warning, "warning"}})
    if (const uint64_t count = style.verbose ? report.count(severity) : causes[severity])
      parts.push_back(counted(count, noun));
  if (report.accepted != 0)
    parts.push_back(counted(report.accepted, "finding") + " accepted by the baseline");
  if (report.foundGpuCode)
    parts.push_back(counted(report.kernels, "kernel") + " in " + counted(report.files, "file"));
  else
    parts.emplace_back(report.files == 0 ? "no GPU code was found" : "no kernel matches --kernel");
  const std::string verified =
      report.verifiedModules != 0 || (style.verbose && report.modules != 0)
          ? format("; {0} of {1} verified by kernlink-cc", grouped(report.verifiedModules),
                   counted(report.modules, "module"))
          : "";
  return text + " " + llvm::join(parts, ", ") +
         (showsTable(report, style) ? wherePhrase(report) : "") + verified + "\n";
}

std::string resultText(const model::Report &report, llvm::StringRef subject, const Style &style) {
  const std::string findings =
      findingsText(report.findings, style) + staleText(report.staleLines, style);
  const std::string answers = showsTable(report, style) ? answersText(report.gpus, style) : "";
  return (hasInstalledPackages(report.gpus) ? answers + findings : findings + answers) +
         verdictLine(report, subject, style);
}

} // namespace

std::string headline(const model::Finding &finding, const Style &style) {
  return format("kernlink: {0} {1}{2} [{3}]\n", label(finding.severity, style),
                finding.isAboutMachine ? "" : printable(finding.file) + ": ",
                painted(printable(finding.message), "1", style), finding.id());
}

std::string explanationText(llvm::ArrayRef<model::Explanation> explanations, const Style &style) {
  std::string text;
  const size_t shown =
      style.verbose ? explanations.size() : std::min(explanations.size(), kMaxExplained);
  for (const model::Explanation &explanation : explanations.take_front(shown)) {
    text += format("{0}: {1}{2}\n", printable(explanation.file),
                   shortened(shownName(explanation.kernel, style), style.verbose ? SIZE_MAX : 200),
                   explanation.gpu.empty() ? "" : " on " + explanation.gpu);
    std::vector<std::vector<std::string>> rows;
    rows.reserve(explanation.candidates.size());
    for (const model::Explanation::Candidate &candidate : explanation.candidates) {
      rows.push_back({candidate.target, candidate.isPicked || explanation.gpu.empty()
                                            ? candidate.reason
                                            : "passed over: " + candidate.reason});
      if (!candidate.needs.empty())
        rows.back().back() += " (" + candidate.needs + ")";
    }
    text += table(rows, "ll");
  }
  if (shown < explanations.size())
    text += format("and {0} more; narrow --kernel, or add --verbose\n",
                   grouped(explanations.size() - shown));
  return text;
}

std::string checkText(const model::Report &report, const Style &style) {
  std::string text = explanationText(report.explanations, style);
  if (report.platforms.empty())
    return text + resultText(report, "kernlink", style);
  for (const model::Report::Platform &platform : report.platforms)
    text += resultText(report.of(platform), platform.name(), style) + "\n";
  return text + staleText(report.staleLines, style) + verdictLine(report, "kernlink", style);
}

} // namespace kernlink::report
