#include "prune/packages/gpu_file_cut.h"

#include "inspect/rules/images/missing_gpu_files.h"
#include "inspect/scan/gpu_file_search.h"

#include <llvm/Support/Path.h>

namespace kernlink::prune {
namespace {

/// The processors whose files stay, with every setting of xnack. Users make a GPU borrow the files
/// of another by links, and its index then names more of the other's.
std::set<std::string> keptProcessors(const input::FileSystem &files, const scan::GpuFolder &folder,
                                     llvm::ArrayRef<model::Target> gpus) {
  std::set<std::string> kept;
  for (const model::GpuFile &file : folder.set.files) {
    const model::GpuFile plain{"", file.gpu ? model::Target::parse(file.gpu->processor) : file.gpu,
                               file.role};
    if (llvm::none_of(gpus, [&](const auto &gpu) { return rules::isLoadedOn(plain, gpu); }))
      continue;
    const std::string real = files.realPath(format("{0}/{1}", folder.path, file.name)).value_or("");
    const auto [above, name] = llvm::StringRef(real).rsplit('/');
    for (const std::optional<model::Target> &gpu :
         {file.gpu, scan::gpuInFileName(name),
          scan::gpuInFileName(llvm::sys::path::filename(above))})
      if (gpu)
        kept.insert(gpu->processor);
  }
  return kept;
}

} // namespace

void planGpuFileCut(const input::FileSystem &files, const std::string &path, const Job &job,
                    llvm::function_ref<std::string(llvm::StringRef)> show, GpuFileCuts &cuts) {
  std::vector<model::Target> gpus;
  for (const gpus::Machine &machine : job.question.machines)
    if (machine.gpu.vendor == model::Vendor::Amd)
      gpus.push_back(machine.gpu);
  if (gpus.empty() || !rules::gpuFileHabitOf(llvm::sys::path::filename(path)))
    return;
  const std::optional<input::Contents> library = llvm::expectedToOptional(files.open(path));
  if (!library)
    return;
  const scan::GpuFileSearch search = *scan::GpuFileSearch::of(files, path, library->bytes);
  const scan::GpuFolder folder = search.findBeside(&files);
  const std::optional<std::string> real = files.realPath(folder.path);
  if (!real || folder.set.files.empty())
    return;
  llvm::SmallString<256> plainPath(folder.path);
  llvm::sys::path::remove_dots(plainPath, /*remove_dot_dot=*/true);
  const auto [entry, isNew] = cuts.try_emplace(*real, GpuFileCut{show(plainPath)});
  GpuFileCut &cut = entry->second;
  cut.libraries.push_back(show(path));
  if (!isNew)
    return;
  for (const model::Target &gpu : gpus)
    if (search.habit->isTensile && !rules::serves(folder.set, gpu))
      cut.unserved.push_back({.gpu = gpu, .answer = model::Answer::No});
  const std::set<std::string> kept = keptProcessors(files, folder, gpus);
  for (const model::GpuFile &file : folder.set.files)
    if (file.gpu)
      (kept.contains(file.gpu->processor) ? cut.kept : cut.dropped)
          .emplace(format("{0}/{1}", *real, file.name), *file.gpu);
}

bool GpuFileCut::isSafe(llvm::ArrayRef<Outcome> outcomes) const {
  return unserved.empty() && llvm::none_of(outcomes, [&](const Outcome &outcome) {
           return outcome.status >= Outcome::DoesNotRun &&
                  llvm::is_contained(libraries, outcome.path);
         });
}

Outcome GpuFileCut::outcome() const {
  return {.path = shown,
          .status = unserved.empty() ? Outcome::Unchanged : Outcome::DoesNotRun,
          .gpus = unserved};
}

void GpuFileCut::count(const std::string &path, uint64_t bytes, bool isDropped,
                       Outcome &outcome) const {
  const model::Target &gpu = (kept.contains(path) ? kept : dropped).at(path);
  (isDropped ? outcome.tally.dropped : outcome.tally.kept).add({bytes, {gpu}});
  outcome.bytesBefore += bytes;
  outcome.bytesAfter += isDropped ? 0 : bytes;
  if (isDropped)
    outcome.status = Outcome::Pruned;
}

} // namespace kernlink::prune
