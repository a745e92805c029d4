#include "prune/elf/rewrite.h"

#include "prune/elf/plan.h"

namespace kernlink::prune {

llvm::Expected<Rewritten> rewriteBinary(llvm::StringRef path, ByteView bytes,
                                        llvm::StringRef destination, const Job &job) {
  KL_TRY(Plan planned, plan(path, bytes, job));
  if (planned.outcome.status != Outcome::Pruned || job.isDryRun)
    return Rewritten{std::move(planned.outcome)};
  KL_TRY(TemporaryFile file, TemporaryFile::create(destination));
  KL_CHECK(file.append(std::exchange(planned.contents, {})));
  KL_TRY(const std::unique_ptr<MappedFile> written, file.map());
  KL_CHECK(prove(written->bytes(), std::move(planned.promise), job));
  KL_CHECK(written->verify());
  return Rewritten{std::move(planned.outcome), std::move(file)};
}

} // namespace kernlink::prune
