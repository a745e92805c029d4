#include "inspect/report/json_writer.h"
#include "inspect/report/table.h"

#include <llvm/ADT/MapVector.h>

namespace kernlink::report {
namespace {

/// Goes up only when a field changes its meaning; new fields may come at any time.
constexpr int kJsonVersion = 1;

void writeFinding(JsonWriter &out, const model::Finding &finding) {
  out.text("id", finding.id());
  out.text("severity", severityWord(finding.severity));
  out.text("file", finding.file);
  out.textOrNull("gpu", finding.gpu);
  out.text("message", finding.message);
  out.texts("kernels", finding.kernels);
  out.texts("variables", finding.variables);
  out.texts("notes", finding.notes);
  out.textOrNull("runtime_error", finding.runtimeError);
  out.textOrNull("fix", finding.fix);
}

void writeDriver(JsonWriter &out, llvm::StringRef key, const std::optional<model::Driver> &driver) {
  out.textOrNull(key, driver ? driver->name() : "");
}

void writeSupport(JsonWriter &out, const model::GpuSupport &support) {
  out.text("gpu", support.gpu.name());
  out.textOrNull("generation", support.generation);
  out.textOrNull("products", support.products);
  writeDriver(out, "driver", support.driver);
  out.text("answer", answerWord(support.answer));

  out.attribute("native", support.native);
  out.attribute("from_ptx", support.compiled);
  out.attribute("hollow", support.hollow);
  out.attribute("failing", support.failing);
  out.attribute("unknown", support.unknown);
  writeDriver(out, "oldest_driver", support.oldestDriver);
  out.attribute("oldest_driver_is_lower_bound", support.isLowerBound);
  writeDriver(out, "newest_driver", support.newestDriver);
  out.attributeArray("blocked_by", [&] {
    for (const model::FileAnswer &file : support.files)
      if (file.answer == model::Answer::No)
        out.value(JsonWriter::validText(file.file));
  });
  out.attributeArray("gaps", [&] {
    for (const model::FileAnswer &file : support.files)
      for (const model::Gaps &gaps : file.gaps)
        out.object([&] {
          out.text("file", file.file);
          out.text("source", gaps.source);
          out.texts("kernels", gaps.kernels);
        });
  });
}

void writeFileAnswers(JsonWriter &out, llvm::ArrayRef<model::GpuSupport> gpus) {
  llvm::MapVector<llvm::StringRef,
                  std::vector<std::pair<const model::GpuSupport *, const model::FileAnswer *>>>
      files;
  for (const model::GpuSupport &support : gpus)
    for (const model::FileAnswer &file : support.files)
      files[file.file].emplace_back(&support, &file);
  out.objects("files", files, [&](const auto &file) {
    out.text("file", file.first);
    out.objects("gpus", file.second, [&](const auto &entry) {
      out.text("gpu", entry.first->gpu.name());
      writeDriver(out, "driver", entry.first->driver);
      out.text("answer", answerWord(entry.second->answer));
      writeDriver(out, "oldest_driver", entry.second->oldestDriver);
    });
  });
}

void writePackage(JsonWriter &out, const PackageRow &row, llvm::ArrayRef<model::GpuSupport> gpus) {
  out.text("name", row.package.name);
  out.textOrNull("version", row.package.version);
  out.attributeArray("gpus", [&] {
    for (const auto [gpu, files] : llvm::zip(gpus, row.files)) {
      if (files.empty())
        continue;
      out.object([&] {
        std::optional<model::Driver> oldest;
        std::vector<std::string> parts;
        for (const model::FileAnswer *file : files) {
          oldest = std::max(oldest, file->oldestDriver);
          if (file->answer != model::Answer::Yes)
            parts.push_back(file->file);
        }
        out.text("gpu", gpu.gpu.name());
        writeDriver(out, "driver", gpu.driver);
        out.text("answer", answerWord(files[0]->packageAnswer));
        out.texts("parts", parts);
        writeDriver(out, "oldest_driver", oldest);
      });
    }
  });
}

void writeExplanation(JsonWriter &out, const model::Explanation &explanation) {
  out.text("file", explanation.file);
  out.text("kernel", explanation.kernel);
  out.textOrNull("gpu", explanation.gpu);
  out.objects("images", explanation.candidates,
              [&](const model::Explanation::Candidate &candidate) {
                out.text("target", candidate.target);
                out.attribute("picked", candidate.isPicked);
                out.text("reason", candidate.reason);
              });
}

void writeImage(JsonWriter &out, const model::Image &image) {
  using enum model::ImageKind;
  using enum model::Compression;
  out.text("target", image.target.name());
  out.text("kind", wordFor(image.kind, {{Cubin, "cubin"},
                                        {Ptx, "ptx"},
                                        {CodeObject, "code-object"},
                                        {LinkTimeIr, "link-time-ir"},
                                        {SpirV, "spir-v"},
                                        {Unknown, "unknown"}}));
  out.text("compression", wordFor(image.compression,
                                  {{None, "none"}, {Lz4, "lz4"}, {Zstd, "zstd"}, {Zlib, "zlib"}}));
  out.attribute("bytes", image.storedBytes);
  out.textOrNull("unreadable", image.unread ? image.unread->text : "");
  out.objects("kernels", image.kernels, [&](const model::Kernel &kernel) {
    using enum model::Body;
    out.text("name", kernel.name.view());
    out.text("body", wordFor(kernel.body, {{Real, "real"},
                                           {Unknown, "unknown"},
                                           {Empty, "empty"},
                                           {Traps, "traps"},
                                           {Asserts, "asserts"},
                                           {Prints, "prints"}}));
    out.attribute("code_bytes", kernel.codeBytes);
    const auto unlessPtx = [&](bool isKnown, uint32_t value) {
      return isKnown || !image.target.isVirtual ? llvm::json::Value(value) : nullptr;
    };
    out.attribute("registers", unlessPtx(false, kernel.registers));
    out.attribute("shared_bytes", kernel.sharedBytes);
    out.attribute("largest_block",
                  unlessPtx(kernel.bounds.maxThreads != 0 || kernel.requiredThreads != 0,
                            model::largestBlock(kernel, image.target)));
    out.objects("parameters", kernel.parameters, [&](const model::Parameter &parameter) {
      out.attribute("offset", parameter.offset);
      out.attribute("size", parameter.size);
    });
  });
  out.objects("variables", image.variables, [&](const model::Variable &variable) {
    out.text("name", variable.name.view());
    out.text("memory", memoryWord(variable.memory));
    out.attribute("size", variable.size);
  });
}

void writeModule(JsonWriter &out, const model::Module &module) {
  using enum model::Loading;
  out.text("loading", wordFor(module.loading, {{Registered, "registered"},
                                               {ByHand, "by-hand"},
                                               {BeforeLink, "before-link"},
                                               {LinkInput, "link-input"}}));
  out.textOrNull("location", module.location.text());
  out.textOrNull("source", module.source);
  const auto writeNames = [&](llvm::StringRef key,
                              llvm::ArrayRef<model::Registration> registrations) {
    out.attributeArray(key, [&] {
      for (const model::Registration &registration : registrations)
        out.value(JsonWriter::validText(registration.name.view()));
    });
  };
  writeNames("registered_kernels", module.kernels);
  writeNames("registered_variables", module.variables);
  out.objects("images", module.images, [&](const model::Image &image) { writeImage(out, image); });
}

} // namespace

std::string checkJson(const model::Report &report) {
  return document([&](JsonWriter &out) {
    out.attribute("version", kJsonVersion);
    out.text("verdict", verdictWord(report.verdict()));
    out.attribute("file_count", report.files);
    out.attribute("kernel_count", report.kernels);
    out.attribute("module_count", report.modules);
    out.attribute("verified_module_count", report.verifiedModules);
    out.attribute("accepted_count", report.accepted);
    out.objects("findings", report.findings, [&](const auto &item) { writeFinding(out, item); });
    out.objects("gpus", report.gpus, [&](const auto &item) { writeSupport(out, item); });
    out.objects("packages", packageRows(report.gpus),
                [&](const PackageRow &row) { writePackage(out, row, report.gpus); });
    writeFileAnswers(out, report.gpus);
    out.objects("platforms", report.platforms, [&](const model::Report::Platform &platform) {
      out.textOrNull("image", platform.image);
      out.textOrNull("platform", platform.platform);
      out.text("verdict", verdictWord(report.of(platform).verdict()));
      out.objects("gpus", platform.gpus, [&](const auto &item) { writeSupport(out, item); });
    });
    out.objects("stale_baseline_lines", report.staleLines, [&](const model::StaleLine &line) {
      out.attribute("line", line.number);
      out.text("text", line.text);
    });
    out.objects("explanations", report.explanations,
                [&](const auto &item) { writeExplanation(out, item); });
  });
}

std::string diffJson(const model::Difference &difference) {
  return document([&](JsonWriter &out) {
    const auto changeOf = [&](llvm::StringRef key) {
      return [&out, key](const model::Difference::Change &change) {
        out.text(key, change.subject);
        out.text("before", change.before);
        out.text("after", change.after);
      };
    };
    const auto writeChange = changeOf("kernel");
    const auto writeGpus = [&](llvm::StringRef key, llvm::ArrayRef<model::GpuSupport> gpus) {
      out.attributeArray(key, [&] {
        for (const model::GpuSupport &support : gpus)
          out.value(support.gpu.name());
      });
    };
    out.attribute("version", kJsonVersion);
    out.text("verdict", verdictWord(difference.verdict()));
    out.attributeArray("failed_on", [&] {
      for (const auto &[loss, name] : model::kLossNames)
        if (difference.failures.contains(loss))
          out.value(name);
    });
    out.objects("findings", difference.unread, [&](const auto &item) { writeFinding(out, item); });
    writeGpus("lost_gpus", difference.lostGpus);
    writeGpus("gained_gpus", difference.gainedGpus);
    out.objects("raised_drivers", difference.raisedDrivers, changeOf("gpu"));
    out.objects("stubbed_kernels", difference.hollowedKernels, writeChange);
    out.texts("lost_variables", difference.lostVariables);
    out.texts("lost_files", difference.lostFiles);
    out.texts("gained_files", difference.gainedFiles);
    out.attribute("bytes_before", difference.bytesBefore);
    out.attribute("bytes_after", difference.bytesAfter);
    out.texts("lost_targets", difference.lostTargets);
    out.texts("gained_targets", difference.gainedTargets);
    out.texts("lost_kernels", difference.lostKernels);
    out.texts("gained_kernels", difference.gainedKernels);
    out.objects("narrowed_kernels", difference.narrowedKernels, writeChange);
    out.objects("changed_layouts", difference.changedLayouts, writeChange);
  });
}

std::string listJson(llvm::ArrayRef<model::File> files) {
  return document([&](JsonWriter &out) {
    out.attribute("version", kJsonVersion);
    out.attributeArray("files", [&] {
      for (const model::File &file : files)
        for (const model::Binary &binary : file.binaries)
          out.object([&] {
            out.text("file", displayName(file, binary));

            out.objects("modules", binary.modules,
                        [&](const auto &item) { writeModule(out, item); });
          });
    });
  });
}

} // namespace kernlink::report
