// Baselines, mangled names, and the names of GPUs and drivers.
#include "fuzz.h"
#include "inspect/baseline/baseline.h"
#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/gpu_names.h"
#include "support/demangle.h"

namespace kernlink::fuzz {

void textTarget(ByteView bytes) {
  const llvm::StringRef text = bytes.text();
  if (bytes.size() < 40) {
    llvm::consumeError(gpus::parseGpus(text).takeError());
    llvm::consumeError(gpus::parseDriver(text, std::nullopt).takeError());
  }
  demangled(text);
  templateName(text);
  rules::looksLikeBaseline(text);

  static constexpr model::RuleInfo kRule{"no-image"};
  model::Report report{
      .findings = {
          {.rule = &kRule, .origin = {.relativePath = text.str()}, .kernels = {text.str()}}}};
  if (const auto baseline = llvm::expectedToOptional(rules::Baseline::parse(text))) {
    model::Report copy = report;
    baseline->applyTo(copy);
  }
  // Whatever the names, a baseline accepts the findings that it was written from.
  llvm::cantFail(rules::Baseline::parse(rules::baselineOf(report.findings))).applyTo(report);
  require(report.findings.empty());
}

} // namespace kernlink::fuzz
