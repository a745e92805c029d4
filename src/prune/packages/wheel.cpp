#include "prune/packages/wheel.h"

#include "inspect/input/exclusions.h"
#include "inspect/input/tree.h"
#include "inspect/link/known_libraries.h"
#include "prune/elf/contents.h"
#include "prune/packages/gpu_file_cut.h"
#include "prune/packages/record.h"
#include "prune/packages/zip_edit.h"
#include "support/limits.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::prune {
namespace {

using Entries = std::vector<input::PackageEntry>;

/// "RECORD" for "ops-1.0.dist-info/RECORD".
llvm::StringRef nameInMetadata(llvm::StringRef path) {
  const auto [folder, name] = path.split('/');
  return folder.ends_with(".dist-info") ? name : "";
}

llvm::Expected<size_t> findRecord(const Entries &wheel) {
  std::optional<size_t> record;
  llvm::StringSet<> paths;
  for (const auto [index, entry] : llvm::enumerate(wheel)) {
    const llvm::StringRef name = nameInMetadata(entry.name);
    if (!paths.insert(entry.name).second)
      return fail("damaged package: the name {0} does not stand for one file", entry.name);
    if (name == "RECORD.jws" || name == "RECORD.p7s")
      return fail("it is signed, and pruning would break the signature");
    if (name == "RECORD" && std::exchange(record, index))
      return fail("damaged package: it has two .dist-info folders");
  }
  if (!record)
    return fail(
        "it is a zip file but no wheel, as it has no RECORD; unpack it, and prune the folder");
  if (wheel[*record].contents.bytes.size() > kMaxRecordBytes)
    return fail("damaged package: its RECORD is too large to be one");
  return *record;
}

class WheelRewriter {
public:
  WheelRewriter(const std::string &path, ByteView bytes, Job job)
      : path(path), bytes(bytes), job(std::move(job)), workers(this->job, path, bytes.size()) {
    this->job.isDryRun = false;
  }

  llvm::Expected<Rewritten> run(llvm::StringRef destination) {
    KL_TRY(Entries wheel, unpack(bytes, [&](llvm::StringRef name, ByteView start) {
             return nameInMetadata(name) == "RECORD" ||
                    (Contents::isCandidate(start) && !isExcluded(name));
           }));
    KL_TRY(const size_t recordIndex, findRecord(wheel));
    KL_TRY(ZipEdit edit, ZipEdit::open(bytes));
    if (edit.size() != wheel.size())
      return fail("damaged package: its list of files cannot be read");
    std::string record = wheel[recordIndex].contents.bytes.text().str();
    const auto replace = [&](size_t index, ByteView contents) {
      newHashes[wheel[index].name] = llvm::xxh3_64bits(contents.text());
      return edit.replace(index, contents, workers);
    };

    Outcome outcome{.path = path, .bytesBefore = bytes.size(), .bytesAfter = bytes.size()};
    KL_TRY(const GpuFileCuts cuts, planCuts(wheel));
    for (const auto [index, entry] : llvm::enumerate(wheel)) {
      if (entry.kind != input::PackageEntry::File || index == recordIndex ||
          llvm::any_of(llvm::make_second_range(cuts),
                       [&](const GpuFileCut &cut) { return cut.holds(entry.name); }))
        continue;
      Rewritten member = rewriteMember(entry);
      if (member.outcome.status != Outcome::NoGpuCode)
        outcome.members.push_back(std::move(member.outcome));
      if (!member.file)
        continue;
      KL_TRY(const std::unique_ptr<MappedFile> pruned, member.file->map());
      KL_TRY(record, updatedRecord(record, edit.nameOf(index), pruned->bytes()));
      KL_CHECK(replace(index, pruned->bytes()));
    }
    std::vector<llvm::StringRef> removed;
    for (const GpuFileCut &cut : llvm::make_second_range(cuts))
      outcome.members.push_back(apply(cut, cut.isSafe(outcome.members), edit, removed));
    const bool isChanged = !newHashes.empty() || !removed.empty();
    if (!outcome.members.empty())
      outcome.status = isChanged ? Outcome::Pruned : Outcome::Unchanged;
    if (!isChanged)
      return Rewritten{std::move(outcome)};

    record = recordWithout(record, removed);
    KL_CHECK(replace(recordIndex, ByteView(record)));
    std::erase_if(wheel,
                  [&](const auto &entry) { return llvm::is_contained(removed, entry.name); });
    for (input::PackageEntry &entry : wheel)
      entry.contents = {}; // Makes room for reading back.
    KL_TRY(TemporaryFile output, TemporaryFile::create(destination));
    KL_CHECK(edit.writeTo(output));
    KL_TRY(outcome.bytesAfter,
           within("its pruned form failed the check, and was not kept", readBack(wheel, output)));
    return Rewritten{std::move(outcome), std::move(output)};
  }

private:
  /// Every member is held against its checksum.
  llvm::Expected<Entries> unpack(ByteView zip, decltype(input::UnpackOptions::wants) wants) {
    const auto runAll = [&](uint64_t, llvm::ArrayRef<std::function<void()>> tasks) {
      llvm::cantFail(workers.forEach(tasks.size(), [&](size_t index) {
        tasks[index]();
        return llvm::Error::success();
      }));
    };
    input::UnpackBudget budget{bytes.size()};
    input::Unpacked unpacked =
        input::unpack({zip}, budget, {std::move(wants), runAll, /*verifiesAll=*/true});
    if (!unpacked.damage.empty())
      return fail("{0}", unpacked.damage);
    return std::move(unpacked.entries);
  }

  std::string shown(llvm::StringRef name) const { return format("{0}({1})", path, name); }
  bool isExcluded(llvm::StringRef name) const {
    return input::isExcluded({shown(name), name.str()}, job.excluded);
  }

  llvm::Expected<GpuFileCuts> planCuts(Entries wheel) const {
    std::vector<std::string> libraries;
    for (input::PackageEntry &entry : wheel) {
      if (entry.kind == input::PackageEntry::File &&
          rules::gpuFileHabitOf(llvm::sys::path::filename(entry.name)))
        libraries.push_back(entry.name);
      // Their names are enough.
      if (entry.kind == input::PackageEntry::Other)
        entry.kind = input::PackageEntry::File;
    }
    GpuFileCuts cuts;
    input::Tree tree;
    if (!libraries.empty())
      KL_CHECK(tree.addPackage(std::move(wheel)));
    for (const std::string &library : libraries)
      planGpuFileCut(tree, library, job, [&](llvm::StringRef name) { return shown(name); }, cuts);
    return cuts;
  }

  Outcome apply(const GpuFileCut &cut, bool isSafe, ZipEdit &edit,
                std::vector<llvm::StringRef> &removed) const {
    Outcome outcome = cut.outcome();
    for (size_t index = 0; index < edit.size(); ++index) {
      const std::string name = edit.nameOf(index).str();
      if (!cut.holds(name) || isExcluded(name))
        continue;
      const bool goes = isSafe && cut.dropped.contains(name);
      cut.count(name, edit.bytesOfMember(index), goes, outcome);
      if (goes) {
        edit.remove(index);
        removed.push_back(edit.nameOf(index));
      }
    }
    return outcome;
  }

  Rewritten rewriteMember(const input::PackageEntry &entry) const {
    const ByteView binary = entry.contents.bytes;
    llvm::Expected<Rewritten> rewritten = rewriteBinary(shown(entry.name), binary, "", job);
    if (rewritten)
      return std::move(*rewritten);
    return {
        Outcome::failed(shown(entry.name), binary.size(), llvm::toString(rewritten.takeError()))};
  }

  /// Gives the size of the new wheel.
  llvm::Expected<uint64_t> readBack(const Entries &wheel, const TemporaryFile &output) {
    KL_TRY(const std::unique_ptr<MappedFile> file, output.map());
    KL_TRY(const Entries written, unpack(file->bytes(), [&](llvm::StringRef name, ByteView) {
             return newHashes.contains(name);
           }));
    const auto nameOf = &input::PackageEntry::name;
    if (!std::ranges::equal(wheel, written, {}, nameOf, nameOf))
      return fail("it lists other files");
    for (const input::PackageEntry &entry : written)
      if (const auto hash = newHashes.find(entry.name);
          hash != newHashes.end() && hash->second != llvm::xxh3_64bits(entry.contents.bytes.text()))
        return fail("{0} differs", entry.name);
    return file->bytes().size();
  }

  const std::string &path;
  ByteView bytes;
  Job job;
  Workers workers;
  llvm::StringMap<uint64_t> newHashes; ///< Of the members that are replaced.
};

} // namespace

llvm::Expected<Rewritten> rewriteWheel(const std::string &path, ByteView bytes,
                                       llvm::StringRef destination, const Job &job) {
  return WheelRewriter(path, bytes, job).run(destination);
}

} // namespace kernlink::prune
