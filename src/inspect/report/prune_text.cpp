#include "inspect/report/prune_report.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::report {
namespace {

using model::Pruning;
using model::Stay;

std::string shareLine(const char *verb, const model::Share &share) {
  if (share.targets.empty())
    return "";
  std::vector targets(share.targets.begin(), share.targets.end());
  std::ranges::stable_sort(targets, {}, [](const model::Target &target) {
    return std::pair(target.isVirtual, target.processor.size());
  });
  return format("  {0} {1}: {2}\n", verb, byteSize(share.bytes), targetList(targets));
}

std::string detailLines(const Pruning &outcome) {
  const model::Tally &tally = outcome.tally;
  std::string text = shareLine("keeps", tally.kept) + shareLine("drops", tally.dropped);
  if (tally.droppedLeftoverBytes != 0)
    text += format("  drops {0}: left by the device link\n", byteSize(tally.droppedLeftoverBytes));
  for (const auto &[reason, bytes] : tally.stayingBytes)
    if (bytes != 0)
      text += format("  leaves {0}: {1}\n", byteSize(bytes), wordsFor(reason).phrase);
  if (tally.compiledImages != 0)
    text += format("  compiles {0} from PTX\n", counted(tally.compiledImages, "image"));
  if (tally.recompressedImages != 0)
    text += format("  recompresses {0}\n", counted(tally.recompressedImages, "image"));
  if (const auto gpus = model::gpusWith(model::Answer::Partly, outcome.gpus); !gpus.empty())
    text += format("  runs only partly on {0}, as it did before; kernlink check tells why\n",
                   targetList(gpus));
  for (const model::GpuSupport &row : outcome.gpus)
    if (tally.compiledImages + tally.recompressedImages != 0 && row.oldestDriver)
      text += format("  the oldest driver for {0} is now {1}\n", row.gpu.name(),
                     row.oldestDriver->name());
  return text;
}

class PruneReport {
public:
  PruneReport(bool isDryRun, bool isVerbose) : isDryRun(isDryRun), isVerbose(isVerbose) {}

  void add(const Pruning &outcome) {
    for (const Pruning &member : outcome.members)
      add(member);
    const bool isWheel = !outcome.members.empty();
    if (outcome.status == Pruning::NothingRegistered) {
      unregistered.push_back(&outcome);
    } else if (outcome.status == Pruning::Pruned) {
      text += format("{0}: {1} -> {2}\n", printable(outcome.path), byteSize(outcome.bytesBefore),
                     byteSize(outcome.bytesAfter)) +
              detailLines(outcome);
      pruned += !isWheel;
      bytesBefore += isWheel ? 0 : outcome.bytesBefore;
      bytesAfter += isWheel ? 0 : outcome.bytesAfter;
    } else if (outcome.status == Pruning::Unchanged && !isWheel) {
      addUnchanged(outcome);
    }
  }

  std::string finish(llvm::ArrayRef<model::OutwardLink> links) {
    addUnregistered();
    for (const auto &[path, target] : links)
      text += format("{0}: not pruned, as it is a link that leaves the folder, to {1}\n",
                     printable(path), printable(target));
    if (text.empty())
      return "";
    if (pruned == 0)
      return text + "nothing to prune\n";
    const bool shrinks = bytesAfter <= bytesBefore;
    return text + format("{0} {1}: {2} {3}\n", isDryRun ? "would prune" : "pruned",
                         counted(pruned, "file"),
                         byteSize(shrinks ? bytesBefore - bytesAfter : bytesAfter - bytesBefore),
                         shrinks ? "less" : "more");
  }

private:
  void addUnchanged(const Pruning &outcome) {
    text +=
        format("{0}: {1}, unchanged\n", printable(outcome.path), byteSize(outcome.bytesBefore)) +
        detailLines(outcome);
  }

  /// ROCm's libraries come with thousands of such files.
  void addUnregistered() {
    constexpr size_t kMaxNamed = 5;
    Pruning all;
    for (const Pruning *outcome : unregistered) {
      if (isVerbose || unregistered.size() <= kMaxNamed)
        addUnchanged(*outcome);
      else
        all.tally.add(outcome->tally);
    }
    if (!all.tally.stayingBytes.empty())
      text += format("{0} that -v names, unchanged\n", counted(unregistered.size(), "file")) +
              detailLines(all);
  }

  bool isDryRun;
  bool isVerbose;
  std::string text;
  std::vector<const Pruning *> unregistered;
  uint64_t pruned = 0;
  uint64_t bytesBefore = 0;
  uint64_t bytesAfter = 0;
};

} // namespace

std::string pruneText(const model::PruneRun &run, bool isDryRun, bool isVerbose) {
  PruneReport report(isDryRun, isVerbose);
  for (const Pruning &outcome : run.files)
    report.add(outcome);
  return report.finish(run.outwardLinks) + format("the whole input: {0} -> {1}\n",
                                                  byteSize(run.bytesBefore),
                                                  byteSize(run.bytesAfter));
}

StayWords wordsFor(Stay reason) {
  switch (reason) {
  case Stay::LoadedByHand:
    return {"loaded_by_hand",
            "images that no constructor registers, and that may be loaded by hand"};
  case Stay::Referenced:
    return {"referenced", "images that more than their registration refers to"};
  case Stay::OtherSection:
    return {"other_section", "images outside the sections that prune rewrites"};
  case Stay::UnknownFormat:
    return {"unknown_kind", "modules with an image of an unknown kind"};
  case Stay::OtherVendor:
    return {"other_vendor", "images for a vendor that --gpu does not name"};
  case Stay::Leftovers:
    return {"device_link", "inputs of the device link, which a named GPU may need"};
  case Stay::StandIn:
    return {"stand_in", "images for other GPUs, so that each module and kernel keeps one"};
  case Stay::Windows:
    return {"windows", "images in Windows files, which prune does not rewrite"};
  case Stay::Padding:
    break;
  }
  return {"padding", "zeros that could not be cut from the file"};
}

std::string targetList(llvm::ArrayRef<model::Target> targets) {
  return llvm::join(llvm::map_range(targets, std::mem_fn(&model::Target::name)), ", ");
}

} // namespace kernlink::report
