#include "prune/elf/plan.h"

#include "prune/choose/open_module.h"
#include "prune/choose/verdict.h"
#include "prune/elf/layout.h"
#include "prune/elf/leftovers.h"

#include <llvm/ADT/DenseMap.h>

namespace kernlink::prune {
namespace {

/// Less than this is not worth a line of the report, if the file does shrink.
constexpr uint64_t kNotablePaddingBytes = 65536;

/// Images that each have a section of their own are in no common range.
uint64_t storedBytesOf(const model::Module &module) {
  uint64_t bytes = 0;
  for (const model::Image &image : module.images)
    bytes += image.storedBytes;
  return std::max(bytes, module.location.range.size);
}

class Planner {
public:
  Planner(Contents &contents, const Job &job, Workers &workers)
      : contents(contents), job(job), workers(workers), places(contents.modules()),
        tallies(places.size()), promise{std::vector<Fingerprint>(places.size())} {}

  llvm::Error run(Plan &plan) {
    Outcome &outcome = plan.outcome;
    const bool isForWindows =
        std::ranges::count(contents.file.binaries, model::System::Windows, &model::Binary::system);
    if (isForWindows ||
        llvm::none_of(places, [](const auto &place) { return isLaunched(*place.module); })) {
      outcome.status = places.empty() ? Outcome::NoGpuCode : Outcome::NothingRegistered;
      for (const Contents::Place &place : places)
        outcome.tally
            .stayingBytes[isForWindows ? Stay::Windows : reasonOutsideSections(*place.module)] +=
            storedBytesOf(*place.module);
      return llvm::Error::success();
    }
    KL_CHECK(findSets());
    KL_CHECK(workers.forEach(places.size(), [&](size_t index) {
      return inMember(places[index].binary, planModule(index));
    }));
    KL_TRY(const bool runs, judge());
    outcome.gpus = promise.gpus;
    outcome.status = Outcome::DoesNotRun;
    if (!runs)
      return llvm::Error::success();

    for (const Tally &tally : tallies)
      outcome.tally.add(tally);
    KL_TRY(std::optional<Rope> output, layOut(outcome.tally));
    outcome.status = output ? Outcome::Pruned : Outcome::Unchanged;
    if (output) {
      outcome.bytesAfter = output->size();
      plan.contents = std::move(*output);
      plan.promise = std::move(promise);
    }
    return llvm::Error::success();
  }

private:
  struct Host {
    HostFile file;
    std::vector<StoredSet> sets = {};
    std::vector<Reference> references = {};
  };

  template <class Result> Result inMember(size_t binary, Result result) const {
    const std::string &member = contents.file.binaries[binary].member;
    return member.empty() ? std::move(result) : within(member, std::move(result));
  }

  static Stay reasonOutsideSections(const model::Module &module) {
    return module.loading == model::Loading::ByHand ? Stay::LoadedByHand : Stay::OtherSection;
  }

  llvm::Error findSets() {
    hosts.reserve(contents.bytes.size());
    for (const auto [index, bytes] : llvm::enumerate(contents.bytes)) {
      KL_TRY(HostFile file, inMember(index, HostFile::open(bytes)));
      Host &host = hosts.emplace_back(std::move(file));
      host.sets = storedSets(host.file, contents.file.binaries[index]);
      KL_TRY(host.references, inMember(index, findReferences(host.file, host.sets, workers)));
      for (StoredSet &set : host.sets)
        setOf[set.module] = &set;
    }
    return llvm::Error::success();
  }

  llvm::Error planModule(size_t index) {
    const auto [binary, module] = places[index];
    StoredSet *set = setOf.lookup(module);
    std::optional<Stay> stay;
    if (!set)
      stay = reasonOutsideSections(*module);
    uint64_t picks = 0;
    if (isLaunched(*module)) {
      KL_TRY(OpenModule opened, open(*module, binary));
      if (set)
        stay = reasonToStay(opened, *set);
      KL_TRY(picks, within(module->location.text(),
                           pruneModule(opened, stay ? nullptr : set, tallies[index])));
    } else if (set && module->loading == model::Loading::ByHand) {
      // Only the empty module that nvcc adds to every link is known to be loaded by nothing.
      model::Module apart = *module;
      KL_TRY(OpenModule opened, open(apart, binary));
      if (!opened.isEmpty()) {
        stay = Stay::LoadedByHand;
        set->isPinned |= !set->hasWrapper;
      }
    }
    if (stay)
      tallies[index].stayingBytes[*stay] += storedBytesOf(*module);
    promise.modules[index] = fingerprintOf(*module, picks);
    return llvm::Error::success();
  }

  llvm::Expected<OpenModule> open(model::Module &module, size_t binary) const {
    return OpenModule::open(module, contents.bytes[binary], job, *contents.names);
  }

  std::optional<Stay> reasonToStay(const OpenModule &opened, StoredSet &set) const {
    set.isPinned |= !set.hasWrapper; // Something registers it, in a way that was not found.
    if (set.isPinned)
      return Stay::Referenced;
    if (!opened.isUnderstood())
      return Stay::UnknownFormat;
    return namesVendorOf(*set.module, job.wishes) ? std::nullopt : std::optional(Stay::OtherVendor);
  }

  /// Gives the hash of its picks. With no `set` to change, it is only read.
  llvm::Expected<uint64_t> pruneModule(OpenModule &opened, StoredSet *set, Tally &tally) const {
    if (set && !job.ptxas.empty() && set->module->loading == model::Loading::Registered)
      KL_CHECK(opened.compilePtx());
    KL_TRY(const Selection selection, opened.select());
    if (set) {
      KL_TRY(std::optional<Rope> repacked, opened.repack(selection, tally));
      set->isChanged = repacked.has_value();
      if (repacked)
        set->contents = std::move(*repacked);
    }
    return opened.hashOfPicks();
  }

  /// Whether the file, with its images as planned, runs at least partly on every named GPU.
  llvm::Expected<bool> judge() {
    const model::Report report = verdictOn(contents.file, job.question);
    promise.gpus = report.gpus;
    if (!model::gpusWith(model::Answer::No, report.gpus).empty())
      return false;
    const auto unknown =
        std::ranges::find(report.gpus, model::Answer::NotChecked, &model::GpuSupport::answer);
    if (unknown == report.gpus.end())
      return true;
    const auto cause =
        std::ranges::find(report.findings, model::Severity::NotChecked, &model::Finding::severity);
    return fail("cannot tell whether it runs on {0}{1}", unknown->gpu.name(),
                cause == report.findings.end() ? "; kernlink check tells why"
                                               : ": " + cause->message);
  }

  llvm::Expected<std::optional<Rope>> layOutBinary(size_t index, Tally &tally) {
    auto &[file, sets, references] = hosts[index];
    KL_CHECK(dropLeftovers(file, contents.file.binaries[index], sets, job.wishes, tally));
    if (llvm::none_of(sets, std::mem_fn(&StoredSet::isChanged)))
      return std::nullopt;
    if (file.isObject())
      return layOutObject(file, sets, references);
    if (contents.archive)
      return fail("it is a linked file, and not an object");
    for (const StoredSet &set : sets)
      if (set.isPinned)
        promise.pinned.push_back(set.module->location.range);
    KL_TRY(LinkedOutput output, layOutLinked(file, sets, references));
    if (output.paddingBytes >= kNotablePaddingBytes || output.contents.size() == file.bytes.size())
      tally.stayingBytes[Stay::Padding] += output.paddingBytes;
    return std::move(output.contents);
  }

  llvm::Expected<std::optional<Rope>> layOut(Tally &tally) {
    if (!contents.archive)
      return layOutBinary(0, tally);
    std::map<uint64_t, Rope> members;
    for (const auto [index, bytes] : llvm::enumerate(contents.bytes)) {
      KL_TRY(std::optional<Rope> member, inMember(index, layOutBinary(index, tally)));
      if (member)
        members[bytes.data() - contents.archive->bytes.data()] = std::move(*member);
    }
    if (members.empty())
      return std::nullopt;
    return contents.archive->with(members);
  }

  Contents &contents;
  const Job &job;
  Workers &workers;
  std::vector<Contents::Place> places;
  std::vector<Tally> tallies; ///< By place.
  Promise promise;
  std::vector<Host> hosts; ///< By binary.
  llvm::DenseMap<const model::Module *, StoredSet *> setOf;
};

} // namespace

llvm::Expected<Plan> plan(llvm::StringRef path, ByteView bytes, const Job &job) {
  Workers workers(job, path, job.ptxas.empty() ? bytes.size() : UINT64_MAX);
  KL_TRY(Contents contents, Contents::open(path, bytes, job, workers));
  Plan plan{{.path = path.str(), .bytesBefore = bytes.size(), .bytesAfter = bytes.size()}};
  KL_CHECK(Planner(contents, job, workers).run(plan));
  plan.promise.input = std::move(contents);
  return plan;
}

} // namespace kernlink::prune
