#include "inspect/rules/platforms.h"

#include <llvm/ADT/StringMap.h>

namespace kernlink::rules {
namespace {

model::Cpu cpuOfPlatform(llvm::StringRef platform) {
  const llvm::StringRef architecture = platform.split('/').second.split('/').first;
  if (architecture == "amd64")
    return model::Cpu::X86;
  return architecture == "arm64" ? model::Cpu::Arm : model::Cpu::Unspecified;
}

/// Of an image with several platforms, a machine pulls the one for its CPU.
bool pullsAnother(const gpus::Machine &machine, const model::File &file,
                  llvm::ArrayRef<ImageFiles> images) {
  return machine.cpu != model::Cpu::Unspecified && !file.platform.empty() &&
         cpuOfPlatform(file.platform) != machine.cpu && llvm::any_of(images, [&](ImageFiles other) {
           return other[0].diskPath == file.diskPath &&
                  cpuOfPlatform(other[0].platform) == machine.cpu;
         });
}

/// The worse answer holds.
void addSupport(model::GpuSupport &total, const model::GpuSupport &part) {
  total.answer = std::max(total.answer, part.answer);
  llvm::append_range(total.files, part.files);
  if (std::tie(part.oldestDriver, part.isLowerBound) >
      std::tie(total.oldestDriver, total.isLowerBound)) {
    total.oldestDriver = part.oldestDriver;
    total.isLowerBound = part.isLowerBound;
  }
  for (const auto count :
       {&model::GpuSupport::native, &model::GpuSupport::compiled, &model::GpuSupport::hollow,
        &model::GpuSupport::failing, &model::GpuSupport::unknown})
    total.*count += part.*count;
}

std::vector<model::GpuSupport> supportOfAll(const model::Report &report) {
  std::vector<model::GpuSupport> totals;
  for (const model::Report::Platform &platform : report.platforms) {
    for (const model::GpuSupport &part : platform.gpus) {
      const auto total = llvm::find_if(totals, [&](const model::GpuSupport &row) {
        return row.gpu == part.gpu && row.products == part.products && row.driver == part.driver;
      });
      if (total == totals.end())
        totals.push_back(part);
      else
        addSupport(*total, part);
    }
  }
  // A rare GPU that one image was built for was not tried on the others.
  for (model::GpuSupport &total : totals)
    for (const model::Report::Platform &platform : report.platforms)
      if (!report.gpusWereAsked &&
          std::ranges::count(platform.gpus, total.gpu, &model::GpuSupport::gpu) == 0)
        total.answer = std::max(total.answer, model::Answer::NotChecked);
  return totals;
}

} // namespace

std::vector<ImageFiles> groupByImage(llvm::MutableArrayRef<model::File> files) {
  llvm::StringMap<size_t> places;
  for (const model::File &file : files)
    places.try_emplace(file.image, places.size());
  std::ranges::stable_sort(files, {}, [&](const model::File &file) { return places[file.image]; });
  std::vector<ImageFiles> images;
  for (ImageFiles rest = files; !rest.empty(); rest = rest.drop_front(images.back().size()))
    images.push_back(
        rest.take_while([&](const model::File &file) { return file.image == rest[0].image; }));
  return images;
}

model::Report checkEachPlatform(llvm::MutableArrayRef<model::File> files,
                                const Question &question) {

  const std::vector<ImageFiles> images = groupByImage(files);
  if (images.size() <= 1)
    return check(files, question);
  model::Report report{.gpusWereAsked = !question.machines.empty()};
  for (const ImageFiles image : images) {
    Question own = question;
    std::erase_if(own.machines, [&](const gpus::Machine &machine) {
      return pullsAnother(machine, image[0], images);
    });
    if (report.gpusWereAsked && own.machines.empty())
      continue;
    model::Report part = check(image, own);
    if (!part.foundGpuCode && part.findings.empty() && image[0].platform.empty())
      continue;
    report.platforms.push_back({image[0].image, image[0].platform, std::move(part.gpus),
                                part.foundGpuCode, part.files, part.kernels});
    llvm::append_range(report.findings, part.findings);
    llvm::append_range(report.explanations, part.explanations);
    report.foundGpuCode |= part.foundGpuCode;
    report.files += part.files;
    report.kernels += part.kernels;
    report.modules += part.modules;
    report.verifiedModules += part.verifiedModules;
  }
  std::ranges::stable_sort(report.findings, {}, &model::Finding::severity);
  report.gpus = supportOfAll(report);
  return report;
}

} // namespace kernlink::rules
