#include "prune/prune.h"

#include "formats/signatures.h"
#include "inspect/input/package.h"
#include "inspect/scan/foreign.h"
#include "packing/image_set.h"
#include "prune/choose/ptxas.h"
#include "prune/elf/contents.h"
#include "prune/packages/gpu_folder.h"
#include "prune/packages/publish.h"
#include "prune/packages/wheel.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/Path.h>

#include <unistd.h>

namespace kernlink::prune {
namespace {

llvm::Expected<Job> jobOf(const Options &options, const rules::Question &question,
                          const model::ProgressListener &onProgress) {
  if (question.machines.empty())
    return fail("--gpu names no GPU");
  Job job{.question = question,
          .wishes = {question.machines, options.keepPtx},
          .compresses = options.compress,
          .excluded = options.excluded,
          .isDryRun = options.dryRun,
          .threads = options.threads,
          .onProgress = onProgress};
  if (options.compilePtx) {
    KL_TRY(job.ptxas, findPtxas());
  }
  return job;
}

llvm::Expected<Rewritten> rewriteFile(const Route &route, ByteView bytes, const Job &job) {
  if (route.isExcluded)
    return Rewritten{};
  if (bytes.startsWith(kZipMagic) && (route.isNamed || route.source.ends_with(".whl")))
    return rewriteWheel(route.source, bytes, job.isDryRun ? "" : route.destination, job);
  if (route.isNamed && input::isPackage(bytes))
    return fail("prune rewrites no package but a wheel; unpack it, and prune the folder");
  if (route.isNamed && bytes.startsWith(llvm::object::ThinArchiveMagic))
    return fail("a thin archive holds no code; prune its members");
  if (route.isNamed || Contents::isCandidate(bytes))
    return rewriteBinary(route.source, bytes, route.destination, job);
  return Rewritten{};
}

/// A folder's copy is whole whatever happens to its files. A named file that is refused, or a
/// lone one with no GPU code, gets no output that could be taken for a pruned one.
bool isCopied(const Route &route, Outcome::Status status, const Options &options) {
  if (options.output.empty() || options.dryRun)
    return false;
  if (!route.isNamed)
    return true;
  return status == Outcome::NoGpuCode ? options.paths.size() > 1
                                      : status != Outcome::DoesNotRun && status != Outcome::Failed;
}

Outcome failure(const Route &route, llvm::Error error) {
  return Outcome::failed(route.source, route.status.getSize(), llvm::toString(std::move(error)));
}

llvm::Expected<Outcome> pruneFile(const Route &route, const Job &job, const Options &options) {
  if (route.isExcluded && !isCopied(route, Outcome::NoGpuCode, options))
    return Outcome{};
  KL_TRY(const Original input, Original::open(route.source));
  llvm::Expected<Rewritten> attempt = rewriteFile(route, input.bytes(), job);
  auto [outcome, file] =
      attempt ? std::move(*attempt) : Rewritten{failure(route, attempt.takeError())};
  if (file && !options.dryRun)
    KL_CHECK(options.inPlace ? input.replaceWith(std::move(*file), route)
                             : input.publish(std::move(*file), route));
  else if (isCopied(route, outcome.status, options))
    KL_CHECK(input.publishCopy(route));
  else if (outcome.status != Outcome::NoGpuCode)
    KL_CHECK(input.verify());
  return std::move(outcome);
}

/// Every environment has links to programs of the system, which are of no interest.
bool mayLeadToGpuCode(const model::OutwardLink &link) {
  const auto file = llvm::expectedToOptional(MappedFile::open(link.target));
  if (!file)
    return true;
  const ByteView bytes = (*file)->bytes();
  return link.path.ends_with(".whl") || packing::identify(bytes) ||
         (Contents::isCandidate(bytes) && scan::mentionsGpuCode(bytes));
}

llvm::Expected<model::PruneRun> pruneAll(const Routes &routes, const Job &job,
                                         const Options &options) {
  model::PruneRun run;
  llvm::copy_if(routes.outwardLinks, std::back_inserter(run.outwardLinks), mayLeadToGpuCode);
  const GpuFolders gpuFolders(routes, job);
  for (const auto [index, route] : llvm::enumerate(routes.files)) {
    if (gpuFolders.holds(route))
      continue;
    if (job.onProgress)
      job.onProgress(route.source, index, routes.files.size());
    llvm::Expected<Outcome> attempt = pruneFile(route, job, options);
    if (!attempt && isCopied(route, Outcome::Failed, options))
      return fail("{0}: {1}; no folder was copied", route.source,
                  llvm::toString(attempt.takeError()));
    Outcome outcome = attempt ? std::move(*attempt) : failure(route, attempt.takeError());
    const bool isPruned = outcome.status == Outcome::Pruned;
    run.bytesBefore += isPruned ? outcome.bytesBefore : route.status.getSize();
    run.bytesAfter += isPruned ? outcome.bytesAfter : route.status.getSize();
    if (outcome.status != Outcome::NoGpuCode)
      run.files.push_back(std::move(outcome));
  }
  KL_CHECK(gpuFolders.finish(run, options, [&](const Route &route) -> llvm::Error {
    if (!isCopied(route, Outcome::Unchanged, options))
      return llvm::Error::success();
    KL_TRY(const Original input, within(route.source, Original::open(route.source)));
    return within(route.source, input.publishCopy(route));
  }));
  return run;
}

} // namespace

llvm::Expected<model::PruneRun> prune(const Options &options, const rules::Question &question,
                                      const model::ProgressListener &onProgress) {
  namespace fs = llvm::sys::fs;
  KL_TRY(const Job job, jobOf(options, question, onProgress));
  KL_TRY(Routes routes, routesOf(options));
  if (options.dryRun || options.inPlace)
    return pruneAll(routes, job, options);

  std::vector<std::string> made;
  for (llvm::StringRef folder = routes.outputFolder; !folder.empty() && !fs::exists(folder);
       folder = llvm::sys::path::parent_path(folder))
    made.push_back(folder.str());
  const llvm::scope_exit removeIfEmpty([&] {
    for (const std::string &folder : made)
      rmdir(folder.c_str());
  });
  if (!made.empty())
    KL_CHECK(within("cannot write " + made[0],
                    llvm::errorCodeToError(fs::create_directories(made[0], true, fs::all_all))));
  KL_TRY(const FolderCopies copies, FolderCopies::prepare(routes));
  KL_TRY(model::PruneRun run, pruneAll(routes, job, options));
  KL_CHECK(copies.publish(routes));
  return run;
}

} // namespace kernlink::prune
