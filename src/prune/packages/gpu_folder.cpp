#include "prune/packages/gpu_folder.h"

#include "support/error.h"

#include <llvm/Support/Path.h>

namespace kernlink::prune {
namespace {

namespace fs = llvm::sys::fs;

std::string pathInCut(llvm::StringRef source) {
  const std::string folder = llvm::sys::path::parent_path(source).str();
  return format("{0}/{1}", input::disk()->realPath(folder).value_or(folder),
                llvm::sys::path::filename(source));
}

llvm::Error removeNames(const Route &route) {
  for (const std::string &path :
       llvm::concat<const std::string>(llvm::ArrayRef(route.destination), route.links))
    KL_CHECK(within("cannot remove " + path, llvm::errorCodeToError(fs::remove(path))));
  return llvm::Error::success();
}

} // namespace

GpuFolders::GpuFolders(const Routes &routes, const Job &job) {
  GpuFileCuts cuts;
  for (const Route &route : routes.files)
    if (!route.isNamed && !route.isExcluded)
      planGpuFileCut(
          *input::disk(), route.source, job, [](llvm::StringRef path) { return path.str(); }, cuts);
  for (GpuFileCut &cut : llvm::make_second_range(cuts))
    folders.push_back({std::move(cut)});
  for (const Route &route : llvm::concat<const Route>(routes.files, routes.symbolicLinks)) {
    if (folders.empty() || route.isNamed || route.isExcluded)
      continue;
    const std::string path = pathInCut(route.source);
    for (Folder &folder : folders)
      if (folder.cut.holds(path)) {
        folder.routes.emplace(path, &route);
        waiting.insert(&route);
        break;
      }
  }
  std::erase_if(folders, [](const Folder &folder) { return folder.routes.empty(); });
}

/// A file with several names goes only if all of them do.
bool GpuFolders::mayGo(const Folder &folder, const std::string &path, const Route &route) {
  const auto isSameFile = [&](const std::string &other) {
    fs::file_status status;
    return !fs::status(other, status, /*follow=*/false) && fs::equivalent(status, route.status);
  };
  const auto dropped = llvm::make_first_range(folder.cut.dropped);
  return folder.cut.dropped.contains(path) &&
         (route.links.empty() ||
          std::cmp_greater(llvm::count_if(dropped, isSameFile), route.links.size()));
}

llvm::Error GpuFolders::finish(model::PruneRun &run, const Options &options,
                               llvm::function_ref<llvm::Error(const Route &)> keep) const {
  for (const Folder &folder : folders) {
    const bool isSafe = folder.cut.isSafe(run.files);
    Outcome outcome = folder.cut.outcome();
    for (const auto &[path, route] : folder.routes) {
      const bool isLink = fs::is_symlink_file(route->status);
      bool goes = isSafe && mayGo(folder, path, *route);
      // A copy already has its links.
      if (goes && !options.dryRun && (options.inPlace || isLink)) {
        if (llvm::Error error = removeNames(*route)) {
          run.files.push_back(Outcome::failed(route->source, 0, llvm::toString(std::move(error))));
          goes = false;
        }
      } else if (!goes && !isLink) {
        KL_CHECK(keep(*route));
      }
      folder.cut.count(path, isLink ? 0 : route->status.getSize(), goes, outcome);
    }
    run.bytesBefore += outcome.bytesBefore;
    run.bytesAfter += outcome.bytesAfter;
    run.files.push_back(std::move(outcome));
  }
  return llvm::Error::success();
}

} // namespace kernlink::prune
