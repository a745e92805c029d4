#include "prune/elf/proof.h"

#include "prune/choose/open_module.h"
#include "prune/choose/verdict.h"
#include "prune/elf/same_host.h"

#include <llvm/Support/xxhash.h>

namespace kernlink::prune {
namespace {

/// The output's host side, which has been held against the input's.
llvm::Expected<Contents> contentsOf(ByteView output, Promise &promise, const Job &job,
                                    Workers &workers) {
  Contents &input = promise.input;
  if (!input.archive && input.file.binaries[0].isLinked) {
    KL_CHECK(
        compareLinked(input.bytes[0], output, promise.pinned, input.file.binaries[0], workers));
    input.bytes = {output};
    return std::move(input);
  }
  KL_TRY(Contents contents, Contents::open(input.file.path, output, job, workers));
  if (contents.bytes.size() != input.bytes.size())
    return fail("other members have GPU code");
  KL_CHECK(workers.forEach(input.bytes.size(), [&](size_t index) {
    return compareObjects(input.bytes[index], contents.bytes[index]);
  }));
  return contents;
}

llvm::Expected<std::vector<Fingerprint>> fingerprintsOf(Contents &contents, const Job &job,
                                                        Workers &workers) {
  const std::vector<Contents::Place> places = contents.modules();
  std::vector<Fingerprint> fingerprints(places.size());
  KL_CHECK(workers.forEach(places.size(), [&](size_t index) -> llvm::Error {
    const auto [binary, module] = places[index];
    uint64_t picks = 0;
    if (isLaunched(*module)) {
      KL_TRY(OpenModule opened,
             OpenModule::open(*module, contents.bytes[binary], job, *contents.names));
      KL_CHECK(opened.select().takeError());
      KL_TRY(picks, opened.hashOfPicks());
    }
    fingerprints[index] = fingerprintOf(*module, picks);
    return llvm::Error::success();
  }));
  return fingerprints;
}

auto answerIn(const model::GpuSupport &row) { return std::tie(row.gpu, row.answer, row.failing); }

llvm::Error compareWith(Promise &promise, ByteView output, const Job &job) {
  Workers workers(job, promise.input.file.path, output.size());
  KL_TRY(Contents contents, contentsOf(output, promise, job, workers));
  KL_TRY(std::vector<Fingerprint> found, fingerprintsOf(contents, job, workers));
  std::vector<Fingerprint> promised = promise.modules;
  std::ranges::sort(found);
  std::ranges::sort(promised);
  if (!std::ranges::equal(found, promised, {}, &Fingerprint::registrations,
                          &Fingerprint::registrations))
    return fail("it registers something else");
  if (found != promised)
    return fail("a named GPU picks other bytes");
  if (!std::ranges::equal(verdictOn(contents.file, job.question).gpus, promise.gpus, {}, answerIn,
                          answerIn))
    return fail("a named GPU gets another verdict");
  return llvm::Error::success();
}

} // namespace

Fingerprint fingerprintOf(const model::Module &module, uint64_t hashOfPicks) {
  std::string summary = bytesOf(module.loading) + bytesOf(module.kernels.size());
  for (const auto &entry :
       llvm::concat<const model::Registration>(module.kernels, module.variables))
    summary += bytesOf(std::array{llvm::xxh3_64bits(entry.name.view()), entry.size});
  const bool isByHand = module.loading == model::Loading::ByHand;
  return {llvm::xxh3_64bits(summary), isByHand ? module.location.range.size : hashOfPicks};
}

llvm::Error prove(ByteView output, Promise promise, const Job &job) {
  return within("its pruned form failed the check, and was not kept",
                compareWith(promise, output, job));
}

} // namespace kernlink::prune
