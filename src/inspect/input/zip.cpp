#include "inspect/input/zip.h"

#include "support/limits.h"

#include <sys/stat.h>

namespace kernlink::input {
namespace {

/// One member on its way out.
struct Extraction {
  const ZipMember *member;
  uint64_t spoolOffset;
  PackageEntry entry = {};
  std::string damage = {};
};

/// Some programs for Windows write backslashes.
std::string pathOf(const ZipMember &member) {
  const bool isFromWindows = member.info.version >> 8 == 0;
  std::string path = member.name;
  if (isFromWindows && !llvm::is_contained(path, '/'))
    std::ranges::replace(path, '\\', '/');
  return path;
}

llvm::Error extractMember(Extraction &extraction, const Spool &spool,
                          const UnpackOptions &options) {
  const ZipMember &member = *extraction.member;
  PackageEntry &entry = extraction.entry;
  entry.name = pathOf(member);
  if (entry.name.ends_with('/')) {
    entry.kind = PackageEntry::Folder;
    return llvm::Error::success();
  }
  KL_TRY(const ByteView start, member.start());
  if (S_ISLNK(member.info.external_fa >> 16) && start.size() <= kMaxPathBytes) {
    entry.kind = PackageEntry::Link;
    entry.target = start.text().str();
  } else if (options.wants(entry.name, start)) {
    KL_CHECK(member.isDeflated() ? member.inflateTo(spool, extraction.spoolOffset)
                                 : member.verify(member.stored));
    entry.kind = PackageEntry::File;
  }
  return llvm::Error::success();
}

llvm::Error extractAll(const Contents &zip, llvm::ArrayRef<ZipMember> members, UnpackBudget &budget,
                       const UnpackOptions &options, Unpacked &result) {
  std::vector<Extraction> extractions;
  uint64_t spoolBytes = 0;
  for (const ZipMember &member : members) {
    KL_CHECK(budget.spend(UnpackBudget::kEntryOverhead));
    KL_CHECK(budget.spend(member.size()));
    // What is not wanted leaves a hole, which takes no room.
    extractions.push_back({&member, spoolBytes});
    spoolBytes += member.isDeflated() ? member.size() : 0;
  }
  KL_TRY(const std::unique_ptr<Spool> spool, Spool::create());

  // The largest must not be left for last, when the other threads have nothing to do.
  auto order = llvm::to_vector(llvm::make_pointer_range(extractions));
  std::ranges::stable_sort(order, std::greater(), [](const Extraction *extraction) {
    return extraction->member->size() / kMiB;
  });
  std::vector<std::function<void()>> tasks;
  tasks.reserve(order.size());
  for (Extraction *extraction : order)
    tasks.emplace_back([&, extraction] {
      if (llvm::Error error = extractMember(*extraction, *spool, options))
        extraction->damage = llvm::toString(std::move(error));
    });
  options.runAll(spoolBytes, tasks);

  KL_TRY(const std::shared_ptr<const MappedFile> mapping, spool->map());
  for (auto &[member, offset, entry, damage] : extractions) {
    if (entry.kind == PackageEntry::File)
      entry.contents =
          member->isDeflated()
              ? Contents{ByteView(mapping->bytes().text().substr(offset, member->size())), mapping}
              : Contents{member->stored, zip.mapping};
    if (result.damage.empty() && !damage.empty())
      result.damage = "damaged package: " + damage;
    result.entries.push_back(std::move(entry));
  }
  return llvm::Error::success();
}

} // namespace

Unpacked unpackZip(const Contents &zip, llvm::ArrayRef<ZipMember> members, UnpackBudget &budget,
                   const UnpackOptions &options) {
  Unpacked result{.mayHideFiles = true};
  if (llvm::Error error = extractAll(zip, members, budget, options, result))
    result.damage = llvm::toString(std::move(error));
  return result;
}

} // namespace kernlink::input
