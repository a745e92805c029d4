// Host recovery, and everything after it: whatever is recovered must make a clean report.
#include "fuzz.h"
#include "inspect/report/report.h"
#include "inspect/rules/rules.h"
#include "inspect/scan/scan.h"

#include <llvm/Support/JSON.h>

namespace kernlink::fuzz {

void hostTarget(ByteView bytes) {
  model::NamePool names;
  const model::File file = scan::scanBytes(bytes, {.threads = 1}, names);
  rules::Question question;
  if (bytes.size() % 16 != 0)
    question.machines = {{{.sm = 90}, gpus::driverOfCuda(122)}, {*model::Target::parse("gfx90a")}};
  const model::Report report = rules::check(file, question);
  const std::string text = report::checkText(report, {}) + report::summaryText(file);
  require(llvm::none_of(text, [](char c) { return c >= 0 && c < ' ' && c != '\n'; }));
  require(llvm::expectedToOptional(llvm::json::parse(report::checkJson(report))).has_value());
}

} // namespace kernlink::fuzz
