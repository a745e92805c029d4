// SARIF 2.1.0, with the optional parts that GitHub's code scanning requires.
#include "inspect/report/json_writer.h"
#include "inspect/report/table.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace kernlink::report {
namespace {

std::string uriOf(llvm::StringRef path) {
  path = llvm::sys::path::remove_leading_dotslash(path);
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (const char c : path)
    uri += llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  return uri;
}

void writeSarifRule(JsonWriter &out, const model::RuleInfo &info) {
  const auto writeText = [&](llvm::StringRef key, llvm::StringRef text) {
    out.attributeObject(key, [&] { out.text("text", text); });
  };
  out.text("id", info.id);
  writeText("shortDescription", info.summary);
  writeText("fullDescription", format("{0} {1}", info.summary, info.help));
  writeText("help", info.help);
}

/// `seen` counts the results with each hash so far, which keeps theirs apart.
void writeSarifResult(JsonWriter &out, const model::Finding &finding,
                      std::map<uint64_t, unsigned> &seen) {
  // The location can only be a file on disk, so the text names the member.
  std::vector<std::string> lines{finding.file == finding.origin.diskPath
                                     ? finding.message
                                     : finding.file + ": " + finding.message};
  llvm::append_range(lines, finding.notes);
  if (!finding.runtimeError.empty())
    lines.push_back("At run time: " + finding.runtimeError);
  if (!finding.fix.empty())
    lines.push_back("Fix: " + finding.fix);
  out.text("ruleId", finding.id());
  out.text("level", finding.severity == model::Severity::NotChecked
                        ? "warning"
                        : severityWord(finding.severity));
  out.attributeObject("message", [&] { out.text("text", llvm::join(lines, "\n")); });
  out.objects("locations", std::array{uriOf(finding.origin.diskPath)}, [&](const std::string &uri) {
    out.attributeObject("physicalLocation", [&] {
      out.attributeObject("artifactLocation", [&] { out.text("uri", uri); });
      out.attributeObject("region", [&] {
        for (const char *key : {"startLine", "startColumn", "endLine", "endColumn"})
          out.attribute(key, 1);
      });
    });
  });
  const std::string identity =
      llvm::join_items(' ', llvm::StringRef(finding.id()), finding.origin.relativePath, finding.gpu,
                       finding.subject);
  const uint64_t hash = llvm::xxh3_64bits(identity);
  out.attributeObject("partialFingerprints", [&] {
    out.text("kernlink/v1", identity);
    out.text("primaryLocationLineHash", format("{0:x-16}:{1}", hash, ++seen[hash]));
  });
  out.attributeObject("properties", [&] { out.texts("kernels", finding.kernels); });
}

} // namespace

std::string checkSarif(const model::Report &report) {
  std::map<std::string_view, const model::RuleInfo *> rules;
  for (const model::Finding &finding : report.findings)
    rules[finding.id()] = finding.rule;
  std::map<uint64_t, unsigned> seen;
  return document([&](JsonWriter &out) {
    out.text("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    out.text("version", "2.1.0");
    out.objects("runs", std::array{&report}, [&](const model::Report *run) {
      out.attributeObject("tool", [&] {
        out.attributeObject("driver", [&] {
          out.text("name", "kernlink");
          out.text("version", KERNLINK_VERSION);
          out.objects("rules", rules, [&](const auto &rule) { writeSarifRule(out, *rule.second); });
        });
      });
      out.objects("results", run->findings,
                  [&](const auto &item) { writeSarifResult(out, item, seen); });
    });
  });
}

} // namespace kernlink::report
