#include "inspect/input/package.h"

#include "formats/signatures.h"
#include "inspect/input/zip.h"
#include "support/limits.h"
#include "support/spool.h"
#include "support/text.h"

#include <llvm/Support/MathExtras.h>

#include <archive.h>
#include <archive_entry.h>
#include <clocale>

namespace kernlink::input {
namespace {

constexpr llvm::StringLiteral kRpmMagic = "\xed\xab\xee\xdb";

bool isTar(ByteView start) { return start.from(257).startsWith("ustar"); }

/// libarchive gives names in the thread's locale, and none that the locale cannot spell.
class Utf8Names {
public:
  Utf8Names() : previous(uselocale(locale())) {}
  Utf8Names(const Utf8Names &) = delete;
  ~Utf8Names() { uselocale(previous); }

private:
  static locale_t locale() {
    static auto *const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return utf8;
  }

  locale_t previous;
};

class PackageReader {
public:
  PackageReader(const Contents &file, UnpackBudget &budget, const UnpackOptions &options)
      : file(file), package(file.bytes), budget(budget), options(options) {
    for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_gzip,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd,
                               archive_read_support_filter_lz4, archive_read_support_filter_lzip,
                               archive_read_support_filter_compress,
                               archive_read_support_filter_rpm, archive_read_support_filter_lzma,
                               archive_read_support_format_cpio, archive_read_support_format_ar,
                               archive_read_support_format_tar, archive_read_support_format_zip,
                               archive_read_support_format_raw, archive_read_support_format_empty})
      support(reader.get());
  }

  Unpacked read() {
    if (llvm::Error error = readEntries())
      result.damage = llvm::toString(std::move(error));
    if (llvm::Error error = mapSpool())
      return {.damage = llvm::toString(std::move(error)), .mayHideFiles = true};
    return std::move(result);
  }

private:
  struct Spooled {
    size_t entry;
    uint64_t offset;
    uint64_t size;
  };

  llvm::Error readEntries() {
    result.mayHideFiles = isTar(package) || package.startsWith(kRpmMagic);
    if (archive_read_open_memory(reader.get(), package.data(), package.size()) != ARCHIVE_OK)
      return damage();
    for (;;) {
      archive_entry *header = nullptr;
      const int status = archive_read_next_header(reader.get(), &header);
      if (status == ARCHIVE_EOF)
        return checkEnd();
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return damage();
      const bool isLone = archive_format(reader.get()) == ARCHIVE_FORMAT_RAW;
      if (isLone && !isCompressed())
        return fail("damaged package: it ends inside its header");
      if (isLone && package.startsWith(kRpmMagic))
        return fail("damaged package: its payload is in no form that kernlink reads");
      if (result.entries.size() >= kMaxPackageEntries)
        return fail("it has more entries than the limit of {0}", grouped(kMaxPackageEntries));
      result.mayHideFiles |= !isLone;
      KL_CHECK(addEntry(header, isLone ? "" : nameOf(header)));
      if (isLone)
        return llvm::Error::success();
    }
  }

  /// One that has none that can be spelled must still not take the place of another.
  std::string nameOf(archive_entry *header) const {
    const char *name = archive_entry_pathname(header);
    return name && *name ? name : format("?{0}", result.entries.size());
  }

  llvm::Error addEntry(archive_entry *header, const std::string &name) {
    const uint64_t size = std::max<la_int64_t>(archive_entry_size(header), 0);
    const char *twin = archive_entry_hardlink(header);
    const char *link = archive_entry_symlink(header);
    PackageEntry entry{.name = name, .target = twin ? twin : (link ? link : "")};
    if (std::max(name.size(), entry.target.size()) > kMaxPathBytes)
      return fail("a path in it is longer than the limit of {0} bytes", kMaxPathBytes);
    KL_CHECK(budget.spend(UnpackBudget::kEntryOverhead + name.size() + entry.target.size()));
    // The files of a plain tar are read where they lie.
    const bool isInPlace =
        isTarFile() && !isCompressed() && archive_entry_sparse_count(header) == 0;
    entryBytes = entryCharged = 0;
    KL_CHECK(charge(isInPlace ? 0 : size));
    if (twin && size == 0)
      entry.kind = PackageEntry::HardLink;
    else if (archive_entry_filetype(header) == AE_IFDIR)
      entry.kind = PackageEntry::Folder;
    else if (archive_entry_filetype(header) == AE_IFLNK)
      entry.kind = PackageEntry::Link;
    else if (twin || archive_entry_filetype(header) == AE_IFREG)
      KL_CHECK(isInPlace ? pointTo(entry, size) : extract(entry));
    result.entries.push_back(std::move(entry));
    // In cpio, the last of a file's names brings its bytes.
    if (twin && size != 0)
      result.entries.push_back({PackageEntry::HardLink, twin, name});
    return llvm::Error::success();
  }

  bool isCompressed() const { return archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE; }
  bool isTarFile() const {
    return (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  }

  /// libarchive takes a tar file that stops between two members to be whole.
  llvm::Error checkEnd() {
    result.lacksOnlyEndMark = isTarFile() && archive_filter_bytes(reader.get(), 0) ==
                                                 archive_read_header_position(reader.get());
    return result.lacksOnlyEndMark
               ? fail("damaged package: it is cut short, with no mark of its end")
               : llvm::Error::success();
  }

  llvm::Error damage() const {
    const char *cause = archive_error_string(reader.get());
    return fail("damaged package: {0}", cause ? cause : "it cannot be read to its end");
  }

  /// The current entry is known to take at least `bytes`.
  llvm::Error charge(uint64_t bytes) {
    return budget.spend(bytes > entryCharged ? bytes - std::exchange(entryCharged, bytes) : 0);
  }

  llvm::Expected<ByteView> nextPiece() {
    const la_ssize_t size = archive_read_data(reader.get(), piece.data(), piece.size());
    if (size < 0)
      return damage();
    entryBytes += size;
    KL_CHECK(charge(entryBytes));
    return ByteView({piece.data(), static_cast<size_t>(size)});
  }

  llvm::Error pointTo(PackageEntry &entry, uint64_t size) {
    const uint64_t offset = archive_filter_bytes(reader.get(), 0);
    if (!package.holds(offset, size))
      return fail("damaged package: it ends inside {0}", entry.name);
    const ByteView bytes(package.text().substr(offset, size));
    if (options.wants(entry.name, bytes)) {
      entry.kind = PackageEntry::File;
      entry.contents = {bytes, file.mapping};
    }
    return llvm::Error::success();
  }

  llvm::Error extract(PackageEntry &entry) {
    KL_TRY(ByteView bytes, nextPiece());
    if (!options.wants(entry.name, bytes))
      return llvm::Error::success();
    result.mayHideFiles = true;
    if (!spool) {
      KL_TRY(spool, Spool::create());
    }
    const uint64_t start = spoolBytes;
    while (!bytes.empty()) {
      KL_CHECK(spool->write(spoolBytes, bytes));
      spoolBytes += bytes.size();
      KL_TRY(bytes, nextPiece());
    }
    entry.kind = PackageEntry::File;
    spooled.push_back({result.entries.size(), start, spoolBytes - start});
    return llvm::Error::success();
  }

  llvm::Error mapSpool() {
    if (!spool)
      return llvm::Error::success();
    KL_TRY(const std::shared_ptr<const MappedFile> mapping, spool->map());
    for (const auto [entry, offset, size] : spooled)
      result.entries[entry].contents = {ByteView(mapping->bytes().text().substr(offset, size)),
                                        mapping};
    return llvm::Error::success();
  }

  const Contents &file;
  ByteView package;
  UnpackBudget &budget;
  const UnpackOptions &options;
  Unpacked result;
  std::unique_ptr<Spool> spool;
  uint64_t spoolBytes = 0;
  std::vector<Spooled> spooled;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(),
                                                                archive_read_free};
  std::vector<char> piece = std::vector<char>(size_t{256} * 1024);
  uint64_t entryBytes = 0;
  uint64_t entryCharged = 0;
};

} // namespace

bool isPackage(ByteView start) {
  using llvm::StringLiteral;
  // A zstd stream may start with a frame to skip, as those of pzstd do.
  const bool isSkippableFrame = (start.readOr<uint32_t>(0, 0) & ~0xfU) == 0x184d2a50;
  return isTar(start) || isSkippableFrame ||
         llvm::any_of(
             std::initializer_list<llvm::StringRef>{
                 kZipMagic, "\x1f\x8b\x08", "BZh", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd",
                 "\x04\x22\x4d\x18", "LZIP", "\x1f\x9d", kRpmMagic,
                 StringLiteral::withInnerNUL("\x5d\0\0"), "!<arch>\ndebian-binary"},
             [&](llvm::StringRef magic) { return start.startsWith(magic); });
}

llvm::Error UnpackBudget::spend(uint64_t bytes) {
  unpackedBytes = llvm::SaturatingAdd(unpackedBytes, bytes);
  if (unpackedBytes > kMaxPackageBytes)
    return fail("it unpacks to more than the limit of {0}", byteSize(kMaxPackageBytes));
  if (expandsTooFar(packedBytes, unpackedBytes, kMaxPackageExpansion))
    return fail("it unpacks to more than the limit of {0} times its size", kMaxPackageExpansion);
  return llvm::Error::success();
}

Unpacked unpack(const Contents &package, UnpackBudget &budget, const UnpackOptions &options) {
  const Utf8Names names;
  if (package.bytes.startsWith(kZipMagic))
    return unpackZip(package, budget, options);
  return PackageReader(package, budget, options).read();
}

} // namespace kernlink::input
