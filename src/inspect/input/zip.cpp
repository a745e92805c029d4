// libarchive reads one member after another, but it passes over those of a zip file for next to
// nothing. So each thread has its own reader, and skips to the next member that nobody has taken.
#include "inspect/input/zip.h"

#include "support/limits.h"
#include "support/spool.h"
#include "support/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <atomic>

namespace kernlink::input {
namespace {

class ZipReader {
public:
  explicit ZipReader(ByteView zip) {
    archive_read_support_format_zip_seekable(reader.get());
    // It hands each piece to zlib whole, whose lengths have 32 bits.
    status = archive_read_open_memory2(reader.get(), zip.data(), zip.size(), 1024 * kMiB);
  }

  /// Only forward. Null past the last member, or if the reader has failed.
  archive_entry *skipTo(size_t member) {
    archive_entry *header = nullptr;
    for (; next <= member && isSound(); ++next)
      status = archive_read_next_header(reader.get(), &header);
    return isSound() ? header : nullptr;
  }

  /// Empty at the member's end, by which its checksum has been verified.
  llvm::Expected<ByteView> nextPiece() {
    const void *data = nullptr;
    size_t size = 0;
    for (la_int64_t offset = 0; size == 0;) {
      const int result = archive_read_data_block(reader.get(), &data, &size, &offset);
      if (result == ARCHIVE_EOF)
        return ByteView();
      if (result != ARCHIVE_OK) {
        const char *cause = archive_error_string(reader.get());
        return fail("{0}", llvm::StringRef(cause ? cause : "it is cut short").rtrim());
      }
    }
    return ByteView({static_cast<const char *>(data), size});
  }

  bool isAtEnd() const { return status == ARCHIVE_EOF; }
  uint64_t position() const { return archive_filter_bytes(reader.get(), 0); }

private:
  bool isSound() const { return status == ARCHIVE_OK || status == ARCHIVE_WARN; }

  std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(),
                                                                archive_read_free};
  int status;
  size_t next = 0;
};

class ZipExtractor {
public:
  ZipExtractor(const Contents &zip, const UnpackOptions &options) : zip(zip), options(options) {}

  llvm::Error run(UnpackBudget &budget, Unpacked &result) {
    KL_CHECK(list(budget));
    KL_TRY(spool, Spool::create());
    const std::vector<std::function<void()>> tasks(std::min(members.size(), kMaxZipReaders),
                                                   [this] { extractSome(); });
    options.runAll(spoolBytes, tasks);

    KL_TRY(const std::shared_ptr<const MappedFile> mapping, spool->map());
    for (auto &[entry, size, spoolOffset, damage] : members) {
      if (entry.kind == PackageEntry::File && entry.contents.bytes.empty())
        entry.contents = {ByteView(mapping->bytes().text().substr(spoolOffset, size)), mapping};
      if (result.damage.empty() && !damage.empty())
        result.damage = format("damaged package: {0} cannot be unpacked: {1}", entry.name, damage);
      result.entries.push_back(std::move(entry));
    }
    return llvm::Error::success();
  }

private:
  struct Extraction {
    PackageEntry entry;
    uint64_t size;
    uint64_t spoolOffset; ///< What is not wanted leaves a hole, which takes no room.
    std::string damage = {};
  };

  llvm::Error list(UnpackBudget &budget) {
    // A zip file that was cut may end with one that it holds, whose table is then found.
    const uint64_t firstDataOffset =
        30U + zip.bytes.readOr<uint16_t>(26, 0) + zip.bytes.readOr<uint16_t>(28, 0);
    ZipReader reader(zip.bytes);
    while (archive_entry *header = reader.skipTo(members.size())) {
      const char *name = archive_entry_pathname(header);
      const char *link = archive_entry_symlink(header);
      if (members.empty() && !link && reader.position() != firstDataOffset)
        break;
      PackageEntry entry{.name = name && *name ? name : format("?{0}", members.size()),
                         .target = link ? link : ""};
      if (link || archive_entry_filetype(header) == AE_IFDIR)
        entry.kind = link ? PackageEntry::Link : PackageEntry::Folder;
      if (members.size() == kMaxPackageEntries)
        return fail("it has more entries than the limit of {0}", grouped(kMaxPackageEntries));
      if (std::max(entry.name.size(), entry.target.size()) > kMaxPathBytes)
        return fail("a path in it is longer than the limit of {0} bytes", kMaxPathBytes);
      const uint64_t size = archive_entry_size(header);
      KL_CHECK(budget.spend(UnpackBudget::kEntryOverhead + entry.target.size()));
      KL_CHECK(budget.spend(size));
      members.push_back({std::move(entry), size, spoolBytes});
      spoolBytes += size;
    }
    return reader.isAtEnd() && !members.empty()
               ? llvm::Error::success()
               : fail("damaged package: its list of files cannot be read");
  }

  /// A reader is of no use after damage, so the next task then goes on.
  void extractSome() {
    std::optional<ZipReader> reader;
    for (size_t index = taken++; index < members.size(); index = taken++) {
      if (members[index].entry.kind != PackageEntry::Other)
        continue;
      if (!reader)
        reader.emplace(zip.bytes);
      if (llvm::Error error = reader->skipTo(index) ? extract(*reader, members[index])
                                                    : fail("its header cannot be read")) {
        members[index].damage = llvm::toString(std::move(error));
        return;
      }
    }
  }

  llvm::Error extract(ZipReader &reader, Extraction &member) {
    const uint64_t start = reader.position();
    KL_TRY(ByteView piece, reader.nextPiece());
    const bool isWanted = options.wants(member.entry.name, piece);
    const ByteView inPlace(zip.bytes.text().substr(start, member.size));
    const bool isStored = piece.data() == inPlace.data();
    for (uint64_t at = 0; !piece.empty() && (isWanted || options.verifiesAll);) {
      if (piece.size() > member.size - at)
        return fail("it is longer than it says");
      if (isWanted && !isStored)
        KL_CHECK(spool->write(member.spoolOffset + at, piece));
      at += piece.size();
      KL_TRY(piece, reader.nextPiece());
    }
    // Members that share their bytes could make a small file take very long.
    readBytes += reader.position() - start;
    if (readBytes > zip.bytes.size())
      return fail("it overlaps another member");
    if (isWanted)
      member.entry.kind = PackageEntry::File;
    if (isWanted && isStored)
      member.entry.contents = {inPlace, zip.mapping};
    return llvm::Error::success();
  }

  const Contents &zip;
  const UnpackOptions &options;
  std::vector<Extraction> members;
  std::unique_ptr<Spool> spool;
  uint64_t spoolBytes = 0;
  std::atomic<size_t> taken = 0;
  std::atomic<uint64_t> readBytes = 0;
};

} // namespace

Unpacked unpackZip(const Contents &zip, UnpackBudget &budget, const UnpackOptions &options) {
  Unpacked result{.mayHideFiles = true};
  if (llvm::Error error = ZipExtractor(zip, options).run(budget, result))
    result.damage = llvm::toString(std::move(error));
  return result;
}

} // namespace kernlink::input
