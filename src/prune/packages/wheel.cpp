#include "prune/packages/wheel.h"

#include "prune/elf/contents.h"
#include "prune/packages/record.h"
#include "prune/packages/zip.h"
#include "support/limits.h"

namespace kernlink::prune {
namespace {

using Members = llvm::ArrayRef<ZipMember>;
/// New contents, by entry.
using Replacements = std::map<const ZipMember *, TemporaryFile>;

llvm::Expected<const ZipMember *> findRecord(Members wheel) {
  const ZipMember *record = nullptr;
  for (const ZipMember &entry : wheel) {
    const auto [folder, name] = llvm::StringRef(entry.name).split('/');
    if (!folder.ends_with(".dist-info"))
      continue;
    if (name == "RECORD.jws" || name == "RECORD.p7s")
      return fail("it is signed, and pruning would break the signature");
    if (name == "RECORD" && std::exchange(record, &entry))
      return fail("damaged wheel: it has two .dist-info folders");
  }
  if (!record)
    return fail(
        "it is a zip file but no wheel, as it has no RECORD; unpack it, and prune the folder");
  if (record->info.uncompressed_size > kSmallBytes)
    return fail("damaged wheel: its RECORD is too large to be one");
  return record;
}

llvm::Expected<Rewritten> rewriteMember(const ZipMember &entry, const std::string &path,
                                        const Job &job) {
  KL_TRY(const input::Contents file, within("damaged wheel", entry.contents()));
  llvm::Expected<Rewritten> rewritten = rewriteBinary(path, file.bytes, "", job);
  if (rewritten)
    return rewritten;
  return Rewritten{Outcome::failed(path, file.bytes.size(), llvm::toString(rewritten.takeError()))};
}

llvm::Expected<TemporaryFile> newRecord(const ZipMember &record, const Replacements &replacements) {
  KL_TRY(const input::Contents old, within("damaged wheel", record.contents()));
  std::string text = old.bytes.text().str();
  for (const auto &[entry, replacement] : replacements) {
    KL_TRY(const std::unique_ptr<MappedFile> contents, replacement.map());
    KL_TRY(text, updatedRecord(text, entry->name, contents->bytes()));
  }
  KL_TRY(TemporaryFile file, TemporaryFile::create());
  KL_CHECK(file.append(Rope(std::move(text))));
  return file;
}

llvm::Error writeWheel(Members wheel, const Replacements &replacements, const TemporaryFile &output,
                       Workers &workers) {
  KL_TRY(ZipWriter writer, ZipWriter::open(output.path()));
  for (const ZipMember &entry : wheel) {
    if (const auto replacement = replacements.find(&entry); replacement != replacements.end()) {
      KL_TRY(const std::unique_ptr<MappedFile> contents, replacement->second.map());
      KL_CHECK(writer.replace(entry, contents->bytes(), workers));
    } else {
      KL_CHECK(writer.copy(entry));
    }
  }
  return writer.close();
}

/// Whether the entry unpacks to exactly the file that was proved.
llvm::Expected<bool> holds(const ZipMember &entry, const TemporaryFile &file) {
  KL_TRY(const std::unique_ptr<MappedFile> expected, file.map());
  KL_TRY(const input::Contents actual, entry.contents());
  return actual.bytes.text() == expected->bytes().text();
}

/// Gives the size of the new wheel.
llvm::Expected<uint64_t> readBack(Members wheel, const Replacements &replacements,
                                  const TemporaryFile &output) {
  KL_TRY(const std::unique_ptr<MappedFile> file, output.map());
  KL_TRY(const std::vector<ZipMember> written, wheelMembers(file->bytes()));
  if (!std::ranges::equal(wheel, written, {}, &ZipMember::name, &ZipMember::name))
    return fail("it lists other files");
  for (const auto [old, now] : llvm::zip(wheel, written)) {
    bool isSame = old.info.crc == now.info.crc &&
                  old.info.compressed_size == now.info.compressed_size &&
                  old.info.uncompressed_size == now.info.uncompressed_size;
    if (const auto replacement = replacements.find(&old); replacement != replacements.end()) {
      KL_TRY(isSame, holds(now, replacement->second));
    }
    if (!isSame)
      return fail("{0} differs", now.name);
  }
  return file->bytes().size();
}

} // namespace

llvm::Expected<Rewritten> rewriteWheel(const std::string &path, uint64_t bytes,
                                       llvm::StringRef destination, const Job &job) {
  KL_TRY(const std::unique_ptr<MappedFile> file, MappedFile::open(path));
  KL_TRY(const std::vector<ZipMember> wheel, wheelMembers(file->bytes()));
  KL_TRY(const ZipMember *record, findRecord(wheel));
  Outcome outcome{.path = path, .bytesBefore = bytes, .bytesAfter = bytes};
  Replacements replacements;
  for (const ZipMember &entry : wheel) {
    KL_TRY(const ByteView start, within("damaged wheel", entry.start()));
    if (!Contents::isCandidate(start))
      continue;
    KL_TRY(Rewritten member, rewriteMember(entry, format("{0}({1})", path, entry.name), job));
    if (member.file)
      replacements.emplace(&entry, std::move(*member.file));
    if (member.outcome.status != Outcome::NoGpuCode)
      outcome.members.push_back(std::move(member.outcome));
  }
  if (!outcome.members.empty())
    outcome.status = replacements.empty() ? Outcome::Unchanged : Outcome::Pruned;
  if (replacements.empty())
    return Rewritten{std::move(outcome)};

  KL_TRY(TemporaryFile recordFile, newRecord(*record, replacements));
  replacements.emplace(record, std::move(recordFile));
  KL_TRY(TemporaryFile output, TemporaryFile::beside(destination));
  Workers workers(job, path, bytes);
  KL_CHECK(writeWheel(wheel, replacements, output, workers));
  KL_CHECK(file->verify());
  KL_TRY(outcome.bytesAfter, within("its pruned form failed the check, and was not kept",
                                    readBack(wheel, replacements, output)));
  return Rewritten{std::move(outcome), std::move(output)};
}

} // namespace kernlink::prune
