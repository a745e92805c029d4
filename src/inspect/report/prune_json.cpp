#include "inspect/report/prune_report.h"

#include "inspect/report/json_writer.h"

namespace kernlink::report {
namespace {

constexpr int kPruneJsonVersion = 1;

const char *statusWord(model::Pruning::Status status) {
  switch (status) {
  case model::Pruning::Pruned:
    return "pruned";
  case model::Pruning::DoesNotRun:
    return "does not run";
  case model::Pruning::Failed:
    return "failed";
  default:
    return "unchanged";
  }
}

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
  out.text("status", statusWord(outcome.status));
  out.textOrNull("error", outcome.error);
  writeTargets(out, "does_not_run_on", model::gpusWith(model::Answer::No, outcome.gpus));
  writeTargets(out, "runs_partly_on", model::gpusWith(model::Answer::Partly, outcome.gpus));
  out.attribute("bytes_before", outcome.bytesBefore);
  out.attribute("bytes_after", outcome.bytesAfter);
  out.attribute("kept_bytes", tally.kept.bytes);
  writeTargets(out, "kept_targets", tally.kept.targets);
  out.attribute("dropped_bytes", tally.dropped.bytes + tally.droppedLeftoverBytes);
  writeTargets(out, "dropped_targets", tally.dropped.targets);
  out.attributeObject("left_bytes", [&] {
    for (const auto &[reason, bytes] : tally.stayingBytes)
      if (bytes != 0)
        out.attribute(wordsFor(reason).key, bytes);
  });
  out.attribute("compiled_images", tally.compiledImages);
  out.attribute("recompressed_images", tally.recompressedImages);
  out.objects("members", outcome.members,
              [&](const model::Pruning &member) { writeOutcome(out, member); });
}

} // namespace

std::string pruneJson(const model::PruneRun &run, bool isDryRun) {
  return document([&](JsonWriter &out) {
    out.attribute("version", kPruneJsonVersion);
    out.attribute("dry_run", isDryRun);
    out.attribute("bytes_before", run.bytesBefore);
    out.attribute("bytes_after", run.bytesAfter);
    out.objects("outward_links", run.outwardLinks, [&](const model::OutwardLink &link) {
      out.text("file", link.path);
      out.text("target", link.target);
    });
    out.objects("files", run.files,
                [&](const model::Pruning &outcome) { writeOutcome(out, outcome); });
  });
}

} // namespace kernlink::report
