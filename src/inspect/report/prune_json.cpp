#include "inspect/report/prune_report.h"

#include "inspect/report/json_writer.h"

namespace kernlink::report {
namespace {

constexpr int kPruneJsonVersion = 1;

template <class Targets>
void writeTargets(JsonWriter &out, llvm::StringRef key, const Targets &targets) {
  out.attributeArray(key, [&] {
    for (const model::Target &target : targets)
      out.value(JsonWriter::validText(target.name()));
  });
}

void writeOutcome(JsonWriter &out, const model::Pruning &outcome) {
  const model::Tally &tally = outcome.tally;
  out.text("file", outcome.path);
  out.text("status", wordFor(outcome.status, {"no GPU code", "unchanged", "unchanged", "pruned",
                                              "does not run", "failed"}));
  out.textOrNull("error", outcome.error);
  writeTargets(out, "does_not_run_on", model::unsupportedGpus(outcome.gpus));
  out.attribute("bytes_before", outcome.bytesBefore);
  out.attribute("bytes_after", outcome.bytesAfter);
  out.attribute("kept_bytes", tally.kept.bytes);
  writeTargets(out, "kept_targets", tally.kept.targets);
  out.attribute("dropped_bytes", tally.dropped.bytes + tally.droppedLeftoverBytes);
  writeTargets(out, "dropped_targets", tally.dropped.targets);
  out.attributeObject("left_bytes", [&] {
    for (const auto &[reason, bytes] : tally.stayingBytes)
      if (bytes != 0)
        out.attribute(
            wordFor(reason, {"loaded_by_hand", "referenced", "other_section", "unknown_kind",
                             "other_vendor", "device_link", "stand_in", "padding", "windows"}),
            bytes);
  });
  out.attribute("compiled_images", tally.compiledImages);
  out.attribute("recompressed_images", tally.recompressedImages);
  out.objects("members", outcome.members,
              [&](const model::Pruning &member) { writeOutcome(out, member); });
}

} // namespace

std::string pruneJson(llvm::ArrayRef<model::Pruning> outcomes, bool isDryRun) {
  return document([&](JsonWriter &out) {
    out.attribute("version", kPruneJsonVersion);
    out.attribute("dry_run", isDryRun);
    out.objects("files", outcomes,
                [&](const model::Pruning &outcome) { writeOutcome(out, outcome); });
  });
}

} // namespace kernlink::report
