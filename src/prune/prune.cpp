#include "prune/prune.h"

#include "formats/signatures.h"
#include "inspect/input/package.h"
#include "prune/choose/ptxas.h"
#include "prune/elf/contents.h"
#include "prune/packages/publish.h"
#include "prune/packages/wheel.h"

#include <llvm/Object/Archive.h>

namespace kernlink::prune {
namespace {

llvm::Expected<Job> jobOf(const Options &options, const rules::Question &question,
                          const model::ProgressListener &onProgress) {
  if (question.machines.empty())
    return fail("--gpu names no GPU");
  Job job{.question = question,
          .wishes = {question.machines, options.keepPtx},
          .compresses = options.compress,
          .isDryRun = options.dryRun,
          .threads = options.threads,
          .onProgress = onProgress};
  if (options.compilePtx) {
    KL_TRY(job.ptxas, findPtxas());
  }
  return job;
}

llvm::Expected<Rewritten> rewriteFile(const Route &route, ByteView bytes, const Job &job) {
  if (bytes.startsWith(kZipMagic) && (route.isNamed || route.source.ends_with(".whl")))
    return rewriteWheel(route.source, bytes.size(), route.destination, job);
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
  KL_TRY(const std::unique_ptr<MappedFile> input, MappedFile::open(route.source));
  llvm::Expected<Rewritten> attempt = rewriteFile(route, input->bytes(), job);
  Rewritten rewritten =
      attempt ? std::move(*attempt) : Rewritten{failure(route, attempt.takeError())};
  KL_CHECK(input->verify());
  if (rewritten.file)
    KL_CHECK(publish(std::move(*rewritten.file), route, options.inPlace));
  else if (isCopied(route, rewritten.outcome.status, options))
    KL_CHECK(publishCopy(*input, route));
  return std::move(rewritten.outcome);
}

} // namespace

llvm::Expected<std::vector<Outcome>> prune(const Options &options, const rules::Question &question,
                                           const model::ProgressListener &onProgress) {
  KL_TRY(const Job job, jobOf(options, question, onProgress));
  KL_TRY(const Routes routes, routesOf(options));
  if (!options.dryRun)
    KL_CHECK(prepareFolders(routes));
  std::vector<Outcome> outcomes;
  for (const auto [index, route] : llvm::enumerate(routes.files)) {
    if (onProgress)
      onProgress(route.source, index, routes.files.size());
    llvm::Expected<Outcome> outcome = pruneFile(route, job, options);
    if (!outcome)
      outcomes.push_back(failure(route, outcome.takeError()));
    else if (outcome->status != Outcome::NoGpuCode)
      outcomes.push_back(std::move(*outcome));
  }
  if (!options.dryRun)
    KL_CHECK(finishFolders(routes));
  return outcomes;
}

} // namespace kernlink::prune
