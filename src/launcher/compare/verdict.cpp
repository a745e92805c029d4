#include "launcher/compare/verdict.h"

#include "launcher/compare/acceptance.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace kernlink::compare {
namespace {

/// As Clang's own default.
constexpr size_t kMaxErrors = 20;
constexpr size_t kMaxOthersNamed = 3;

template <class Value>
using InOrder = llvm::MapVector<std::string, Value, llvm::StringMap<unsigned>>;

/// Mismatches that are told as one.
struct Group {
  /// The first for each of the host's symbols.
  InOrder<Mismatch> members;
  llvm::SetVector<llvm::StringRef> targets;

  void add(Mismatch mismatch, llvm::StringRef target) {
    const std::string symbol = mismatch.host.symbol;
    members.insert({symbol, std::move(mismatch)});
    targets.insert(target);
  }

  std::string render(llvm::StringRef severity, DiagnosticStyle style) const {
    Mismatch first = members.front().second;
    const size_t others = members.size() - 1;
    const size_t named = std::min(others, kMaxOthersNamed);
    for (const auto &[symbol, other] : llvm::ArrayRef(&members.front(), named + 1).drop_front())
      first.notes.push_back({other.headline.place, "the same goes for " + titleOf(other.host)});
    if (others > named)
      first.notes.back().text += format(", and {0} more", grouped(others - named));
    return renderMismatch(first, severity, llvm::join(targets, ", "), style);
  }
};

std::string renderAll(const InOrder<Group> &groups, llvm::StringRef severity,
                      DiagnosticStyle style) {
  const size_t count = groups.size();
  std::string text;
  for (const auto &[root, group] : llvm::drop_end(groups, count - std::min(count, kMaxErrors)))
    text += group.render(severity, style);
  if (count > 0)
    text += format("{0} generated when comparing host and device{1}.\n", counted(count, severity),
                   count > kMaxErrors ? format(" (the first {0} are shown)", kMaxErrors) : "");
  return text;
}

class Findings {
public:
  explicit Findings(const manifest::Manifest &host) : acceptances(host) {}

  void add(Mismatch mismatch, llvm::StringRef target, const char *obstacle) {
    if (mismatch.isRepairable() && !obstacle)
      return addRemark("repaired: ", std::move(mismatch), target);
    if (mismatch.isRepairable())
      mismatch.notes.push_back(
          {mismatch.headline.place, format("kernlink-cc cannot repair this in {0}", obstacle)});
    for (const manifest::Place &place : {mismatch.host.place, mismatch.headline.place}) {
      const std::optional<Acceptance> comment = acceptances.around(place);
      if (comment && comment->covers(target))
        return addRemark("accepted: ", std::move(mismatch), target);
      if (comment && !llvm::is_contained(commented, mismatch.host.symbol)) {
        commented.push_back(mismatch.host.symbol);
        mismatch.notes.push_back({comment->place, "this comment accepts it only for the targets " +
                                                      llvm::join(comment->targets, ", ")});
      }
    }
    const std::string key = format("{0} {1}", static_cast<int>(mismatch.kind), mismatch.root);
    if (mismatch.mayBeHarmless)
      mismatch.notes.push_back({mismatch.headline.place,
                                "this file is not seen to copy that data; it will be misread if "
                                "the host writes, reads or allocates it by its own layout"});
    Group &group = (mismatch.mayBeHarmless ? doubts : faults)[key];
    group.add(std::move(mismatch), target);
  }

  /// A kernel that only some targets lack may be one that the host chooses by the GPU.
  void suggestAccepting(llvm::ArrayRef<DeviceSide> devices) {
    for (auto &[root, group] : faults) {
      Mismatch &first = group.members.front().second;
      const auto hasIt = [&](const DeviceSide &side) {
        return !group.targets.contains(side.target);
      };
      if (first.kind == Mismatch::Missing && first.cause.empty() && llvm::any_of(devices, hasIt) &&
          !llvm::is_contained(commented, first.host.symbol))
        first.notes.push_back(
            {first.host.place, format("if the host never uses it there, say so with the comment "
                                      "'// kernlink: accept-mismatch({0})'",
                                      llvm::join(group.targets, ", "))});
    }
  }

  InOrder<Group> faults;
  InOrder<Group> doubts;
  InOrder<Group> remarks;

private:
  void addRemark(const char *prefix, Mismatch mismatch, llvm::StringRef target) {
    mismatch.headline.text.insert(0, prefix);
    Group &group = remarks[mismatch.host.symbol + renderMismatch(mismatch, "", "", {false, false})];
    group.add(std::move(mismatch), target);
  }

  Acceptances acceptances;
  /// The symbols whose comment is for other targets.
  std::vector<std::string> commented;
};

} // namespace

Verdict reachVerdict(const manifest::Manifest &host, llvm::ArrayRef<DeviceSide> devices,
                     const char *obstacle, Policy policy, DiagnosticStyle style) {
  Verdict verdict;
  Findings findings(host);
  for (const DeviceSide &device : devices) {
    std::vector<Mismatch> mismatches =
        findMismatches(host, device.manifest, /*comparesPointees=*/true);
    std::vector<Mismatch> unhindered;
    for (Mismatch &mismatch : mismatches) {
      mismatch.mayBeHarmless &= !policy.rejectsAnyPointee;
      const char *hindrance = obstacle;
      if (policy.isRelocatable && !mismatch.isInternal)
        hindrance = "a compile with -fgpu-rdc, where other files may use the name";
      if (!hindrance)
        unhindered.push_back(mismatch);
      findings.add(std::move(mismatch), device.target, hindrance);
    }
    verdict.repairs.push_back(repairsFor(unhindered, device.manifest));
  }
  findings.suggestAccepting(devices);

  verdict.hasFaults = !findings.faults.empty();
  verdict.rejects = verdict.hasFaults && !policy.warnOnly;
  if (policy.printRepairs && !verdict.rejects)
    for (const auto &[text, group] : findings.remarks)
      verdict.text += group.render("remark", style);
  if (policy.warnOnly) {
    for (auto &[root, group] : findings.doubts.takeVector())
      findings.faults.insert({root, std::move(group)});
  }
  verdict.text += renderAll(findings.doubts, "warning", style) +
                  renderAll(findings.faults, policy.warnOnly ? "warning" : "error", style);
  return verdict;
}

} // namespace kernlink::compare
