#include "inspect/baseline/baseline.h"

#include "inspect/link/lasting_names.h"
#include "inspect/wording/wording.h"
#include "support/demangle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::rules {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral kBaselineHeader = "kernlink-baseline";
constexpr unsigned kBaselineVersion = 2;
/// A finding with more names than this gets one line for all.
constexpr size_t kMaxSpelledOut = 10;

std::string escaped(StringRef field) {
  if (field.empty())
    return "-";
  std::string result;
  for (const char c : field) {
    if (c <= ' ' || c > '~' || StringRef("%#*?[]\\").contains(c) || field == "-")
      result += "%" + llvm::toHex(StringRef(&c, 1));
    else
      result += c;
  }
  return result;
}

/// A name must not pass for a group.
std::string escapedName(StringRef name) {
  const std::string text = escaped(lastingName(name));
  return text[0] == '@' ? "%40" + text.substr(1) : text;
}

/// Today's key for a cause that a stored line names.
std::string currentKey(StringRef subject, unsigned version) {
  // In version 1, the key of a damaged part went on with its place and the words of its details.
  if (version == 1) {
    subject.consume_front("file-offset-");
    for (const StringRef key :
         {"damaged-ELF-file", "damaged-host-code", "damaged-fat-binary", "damaged-offload-bundle",
          "damaged-compressed-bundle", "damaged-offload-section", "the-entry", "it-claims",
          "no-memory-for", "damaged-zstd-data", "damaged-zlib-data", "damaged-cubin", "damaged-PTX",
          "unreadable-code-object"})
      if (subject.starts_with((key + "-").str()))
        return key.str();
  }
  for (const auto &[singular, cause] :
       {std::pair{"could-not-resolve-registration-call-to-the-runtime",
                  model::Cause::UnresolvedCalls},
        {"no-constructor-was-seen-to-register-module", model::Cause::UnregisteredModules}})
    if (matchesWildcards(subject, singular) && !matchesWildcards(subject, infoOf(cause).key))
      return std::string(infoOf(cause).key);
  return subject.str();
}

bool hasOwnSubject(const model::Finding &finding) {
  return !finding.subject.empty() || (finding.kernels.empty() && finding.variables.empty());
}

/// The start of a line of version 2: "ID FILE GPU".
std::string placeOf(const model::Finding &finding) {
  return format("{0} {1} {2}", finding.id(), escaped(lastingPath(finding.origin)),
                escaped(finding.gpu));
}

bool needsAccepting(const model::Finding &finding) {
  return !finding.isBadInput && finding.severity != model::Severity::Note;
}

/// All the names that one rule reports for one file and GPU.
struct ReportedNames {
  std::set<std::string> names;
  bool isError = false;
  bool areGaps = false;
};

std::map<std::string, ReportedNames> namesByPlace(llvm::ArrayRef<model::Finding> findings) {
  std::map<std::string, ReportedNames> places;
  for (const model::Finding &finding : llvm::make_filter_range(findings, needsAccepting)) {
    ReportedNames &reported = places[placeOf(finding)];
    reported.isError |= finding.severity == model::Severity::Error;
    reported.areGaps |= finding.isWeighed;
    for (const std::string &name :
         llvm::concat<const std::string>(finding.kernels, finding.variables))
      reported.names.insert(escapedName(name));
  }
  return places;
}

/// What a line keeps of them.
struct NameGroup {
  uint64_t count = 0;
  bool isError = false;
  uint32_t digest = 0;
  bool areGaps = false; ///< A line says that those are meant, whatever their severity.

  static NameGroup of(const ReportedNames &reported) {
    return {reported.names.size(), reported.isError,
            static_cast<uint32_t>(llvm::xxh3_64bits(llvm::join(reported.names, " "))),
            reported.areGaps};
  }

  static std::optional<NameGroup> parse(StringRef text) {
    NameGroup group;
    if (!text.consume_front("@") || text.consumeInteger(10, group.count))
      return std::nullopt;
    group.isError = text.consume_front_insensitive(",error,");
    if ((!group.isError && !text.consume_front_insensitive(",warning,")) ||
        text.getAsInteger(16, group.digest))
      return std::nullopt;
    return group;
  }

  std::string text() const {
    return format("@{0},{1},{2:x-8}", count, isError ? "error" : "warning", digest);
  }

  /// Fewer names are progress. As many, but others, hold a new one.
  bool covers(const NameGroup &now) const {
    return (isError || !now.isError || now.areGaps) &&
           (now.count < count || (now.count == count && now.digest == digest));
  }
};

/// The fields of each line that has any, with its number.
void forEachLine(StringRef text,
                 llvm::function_ref<bool(llvm::ArrayRef<StringRef>, uint64_t)> visit) {
  text.consume_front("\xef\xbb\xbf");
  uint64_t number = 0;
  for (const StringRef line : llvm::split(text, text.detectEOL().back())) {
    llvm::SmallVector<StringRef, 4> fields;
    llvm::SplitString(line.split('#').first, fields);
    ++number;
    if (!fields.empty() && !visit(fields, number))
      return;
  }
}

std::string literalKey(StringRef id, StringRef file, StringRef gpu, StringRef subject) {
  return llvm::join_items(' ', id, file.substr(file.rfind('/') + 1), gpu, subject);
}

} // namespace

std::string baselineOf(llvm::ArrayRef<model::Finding> findings) {
  std::set<std::string> lines;
  for (const model::Finding &finding : findings)
    if (needsAccepting(finding) && hasOwnSubject(finding))
      lines.insert(placeOf(finding) + " " + escapedName(finding.subject));
  for (const auto &[place, reported] : namesByPlace(findings)) {
    if (reported.names.size() > kMaxSpelledOut)
      lines.insert(format("{0} {1}  # such as {2}", place, NameGroup::of(reported).text(),
                          shortened(printable(templateName(*reported.names.begin())), 60)));
    else
      for (const std::string &name : reported.names)
        lines.insert(format("{0} {1}", place, name));
  }
  std::string text =
      format("{0} {1}\n# Accepted findings: ID FILE GPU SUBJECT. '*' matches any text.\n"
             "# @COUNT,SEVERITY,DIGEST stands for that many kernels, and accepts fewer.\n",
             kBaselineHeader, kBaselineVersion);
  for (const std::string &line : lines)
    text += line + "\n";
  return text;
}

bool looksLikeBaseline(StringRef text) {
  bool isBaseline = true;
  forEachLine(text, [&](llvm::ArrayRef<StringRef> fields, uint64_t) {
    isBaseline = fields[0] == kBaselineHeader;
    return false;
  });
  return isBaseline && (text.trim().empty() || text.contains(kBaselineHeader));
}

llvm::Expected<Baseline> Baseline::parse(StringRef text) {
  Baseline baseline;
  std::string problem;
  forEachLine(text, [&](llvm::ArrayRef<StringRef> fields, uint64_t number) {
    if (baseline.version == 0) {
      if (fields.size() != 2 || fields[0] != kBaselineHeader)
        problem = format("a baseline starts with '{0} {1}'", kBaselineHeader, kBaselineVersion);
      else if (fields[1].getAsInteger(10, baseline.version) || baseline.version == 0 ||
               baseline.version > kBaselineVersion)
        problem = format("version {0} needs a newer kernlink", shortened(fields[1], 40));
    } else if (fields.size() != 4) {
      problem = format("expected the 4 fields ID FILE GPU SUBJECT, found {0}", fields.size());
    } else if (baseline.version > 1 && fields[3].starts_with("@") && !NameGroup::parse(fields[3])) {
      problem = "expected a group such as @120,warning,0a1b2c3d";
    } else {
      baseline.lines.push_back(
          {{fields[0].lower(), fields[1].str(), fields[2].lower(), fields[3].str()},
           number,
           llvm::join(fields, " ")});
    }
    if (!problem.empty())
      problem.insert(0, format("line {0}: ", number));
    return problem.empty();
  });
  if (!problem.empty())
    return fail("{0}", problem);
  if (baseline.version == 0)
    return fail("it is empty, but a baseline starts with '{0} {1}'", kBaselineHeader,
                kBaselineVersion);

  std::vector<std::string> patterns;
  for (const auto [index, line] : llvm::enumerate(baseline.lines)) {
    auto &[id, file, gpu, subject] = line.fields;
    if (id == "unreadable")
      subject = currentKey(subject, baseline.version);
    if (baseline.version > 1 && !StringRef(file).contains('*'))
      file = lastingPath(file);
    const std::string key = baseline.version > 1 && subject[0] == '@' ? "@" : subject;
    const std::string whole = llvm::join_items(' ', id, file, gpu, key);
    if (StringRef(whole).contains('*')) {
      baseline.patterns.push_back(index);
      // The folders of a file need not all be there.
      patterns.push_back(StringRef(file).contains('*') ? whole : literalKey(id, file, gpu, key));
    } else {
      baseline.literals.emplace(literalKey(id, file, gpu, key), index);
    }
  }
  baseline.patternIndex = PatternIndex(patterns);
  return baseline;
}

/// Holds one report's findings against the lines, and remembers which of them were of use.
class Baseline::Matcher {
public:
  Matcher(const Baseline &baseline, llvm::ArrayRef<model::Finding> findings)
      : baseline(baseline), isUsed(baseline.lines.size()) {
    for (const auto &[where, reported] :
         namesByPlace(baseline.version == 1 ? llvm::ArrayRef<model::Finding>() : findings))
      groups[where] = NameGroup::of(reported);
  }

  /// Takes the accepted names out of the finding. True if nothing new is left.
  bool accepts(model::Finding &finding) {
    const bool isOld = baseline.version == 1;
    // FILE has been through lastingPath once when it was written, and once when it was read.
    place = {std::string(finding.id()),
             isOld ? escaped(finding.origin.relativePath)
                   : lastingPath(escaped(lastingPath(finding.origin))),
             escaped(finding.gpu), ""};
    fileAsItIs = escaped(finding.origin.relativePath);
    const auto isAccepted = [&](const std::string &name) {
      return anyLine(isOld ? escaped(stableName(name)) : escapedName(name), nullptr);
    };

    const bool isSubjectNew = hasOwnSubject(finding) && !isAccepted(finding.subject);
    outgrown.clear();
    if (const auto group = groups.find(placeOf(finding));
        group != groups.end() && needsAccepting(finding) && anyLine("@", &group->second))
      return !isSubjectNew;
    const uint64_t old =
        std::erase_if(finding.kernels, isAccepted) + std::erase_if(finding.variables, isAccepted);
    const std::vector<std::string> &fresh =
        finding.kernels.empty() ? finding.variables : finding.kernels;
    if (old != 0 && !fresh.empty())
      finding.notes.push_back(format("the baseline accepts {0} of these; the {1} new include {2}",
                                     grouped(old), grouped(fresh.size()), shortName(fresh[0])));
    if (!outgrown.empty())
      finding.notes.push_back(outgrown);
    return !isSubjectNew && fresh.empty();
  }

  bool wasUsed(size_t line) const { return isUsed[line]; }

private:
  bool fitsFile(StringRef file) const {
    if (baseline.version == 1)
      return file == place.file || (file.contains('*') && matchesWildcards(file, place.file));
    if (!file.contains('*'))
      return isSamePlace(file, place.file);
    return matchesWildcards(file, place.file) ||
           matchesWildcards(("*/" + file).str(), place.file) || matchesWildcards(file, fileAsItIs);
  }

  bool anyLine(const std::string &subject, const NameGroup *group) {
    bool isAny = false;
    const auto consider = [&](size_t index, bool isPattern) {
      const Line &line = baseline.lines[index];
      const Fields &fields = line.fields;
      if ((isAny && isUsed[index]) || !fitsFile(fields.file))
        return;
      if (isPattern &&
          !(matchesWildcards(fields.id, place.id) && matchesWildcards(fields.gpu, place.gpu) &&
            (group || matchesWildcards(fields.subject, subject))))
        return;
      const std::optional<NameGroup> accepted = NameGroup::parse(fields.subject);
      if (group && !accepted)
        return;
      isUsed[index] = true;
      if (!group || accepted->covers(*group))
        isAny = true;
      else
        outgrown =
            format("line {0} of the baseline accepts {1} as {2}; these are more, others or worse",
                   line.number, counted(accepted->count, "name"),
                   accepted->isError ? "an error" : "a warning");
    };
    for (const auto &entry : llvm::make_range(
             baseline.literals.equal_range(literalKey(place.id, place.file, place.gpu, subject))))
      consider(entry.second, false);
    for (const size_t pattern : baseline.patternIndex.candidates(
             llvm::join_items(' ', place.id, "/" + place.file, fileAsItIs, place.gpu, subject)))
      consider(baseline.patterns[pattern], true);
    return isAny;
  }

  const Baseline &baseline;
  std::vector<bool> isUsed;
  std::map<std::string, NameGroup> groups;
  Fields place;
  std::string fileAsItIs;
  std::string outgrown;
};

void Baseline::applyTo(model::Report &report) const {
  Matcher matcher(*this, report.findings);
  std::vector<model::Finding> kept;
  for (model::Finding &finding : report.findings) {
    if (!finding.isBadInput && matcher.accepts(finding))
      ++report.accepted;
    else
      kept.push_back(std::move(finding));
  }
  report.findings = std::move(kept);

  const auto wasAsked = [&](const std::string &gpu) {
    return gpu == "-" ||
           (report.gpusWereAsked && llvm::any_of(report.gpus, [&](const model::GpuSupport &row) {
              return matchesWildcards(gpu, row.gpu.name());
            }));
  };
  for (const auto [index, line] : llvm::enumerate(lines))
    if (!matcher.wasUsed(index) && wasAsked(line.fields.gpu))
      report.staleLines.push_back({line.number, line.text});
}

} // namespace kernlink::rules
