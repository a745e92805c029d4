#include "inspect/input/zip_member.h"

#include "support/limits.h"

#include <libdeflate.h>

namespace kernlink::input {
namespace {

constexpr uint64_t kStartBytes = kMiB / 4;

/// Lets minizip read from memory.
struct ZipCursor {
  ByteView bytes;
  uint64_t at = 0;

  static ZipCursor &of(void *stream) { return *static_cast<ZipCursor *>(stream); }

  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](void *cursor, const void *, int) { return cursor; };
    table.zclose_file = table.zerror_file = [](void *, void *) { return 0; };
    table.ztell64_file = [](void *, void *stream) -> ZPOS64_T { return of(stream).at; };
    table.zread_file = [](void *, void *stream, void *out, uLong size) -> uLong {
      const llvm::StringRef part = of(stream).bytes.text().substr(of(stream).at, size);
      std::ranges::copy(part, static_cast<char *>(out));
      of(stream).at += part.size();
      return part.size();
    };
    table.zseek64_file = [](void *, void *stream, ZPOS64_T offset, int origin) -> long {
      ZipCursor &cursor = of(stream);
      if (origin != ZLIB_FILEFUNC_SEEK_CUR)
        cursor.at = origin == ZLIB_FILEFUNC_SEEK_END ? cursor.bytes.size() : 0;
      cursor.at += offset;
      return 0;
    };
    return table;
  }
};

llvm::Error unreadableTable() { return fail("its list of files cannot be read"); }
llvm::Error damaged(const ZipMember &member) { return fail("{0} cannot be unpacked", member.name); }

llvm::Expected<ZipMember> currentMember(unzFile zip, ByteView bytes) {
  constexpr unsigned kEncrypted = 1;
  unz_file_info64 info{};
  std::array<char, kMaxPathBytes> name;
  if (unzGetCurrentFileInfo64(zip, &info, name.data(), name.size(), nullptr, 0, nullptr, 0) !=
          UNZ_OK ||
      info.size_filename == 0 || info.size_filename > name.size())
    return unreadableTable();
  ZipMember member{std::string(name.data(), info.size_filename), info, {}};
  if ((info.flag & kEncrypted) || (info.compression_method != 0 && !member.isDeflated()))
    return fail("{0} is encrypted, or compressed by another method than deflate", member.name);
  if (unzOpenCurrentFile2(zip, nullptr, nullptr, /*raw=*/1) != UNZ_OK)
    return damaged(member);
  const uint64_t offset = unzGetCurrentFileZStreamPos64(zip);
  unzCloseCurrentFile(zip);
  if (!bytes.holds(offset, info.compressed_size))
    return damaged(member);
  member.stored = ByteView(bytes.text().substr(offset, info.compressed_size));
  return member;
}

llvm::Error inflateAll(const ZipMember &member, llvm::MutableArrayRef<char> out) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      decoder(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decoder ||
      libdeflate_deflate_decompress(decoder.get(), member.stored.data(), member.stored.size(),
                                    out.data(), out.size(), nullptr) != LIBDEFLATE_SUCCESS)
    return damaged(member);
  return member.verify(ByteView({out.data(), out.size()}));
}

/// libdeflate gives all or nothing, so zlib does this.
llvm::Error inflateStart(const ZipMember &member, llvm::MutableArrayRef<char> out) {
  z_stream stream{};
  stream.next_in = const_cast<Bytef *>(member.stored.text().bytes_begin());
  stream.avail_in = std::min<uint64_t>(member.stored.size(), UINT32_MAX);
  stream.next_out = reinterpret_cast<Bytef *>(out.data());
  stream.avail_out = out.size();
  if (inflateInit2(&stream, -MAX_WBITS) == Z_OK)
    inflate(&stream, Z_SYNC_FLUSH);
  inflateEnd(&stream);
  return stream.avail_out == 0 ? llvm::Error::success() : damaged(member);
}

} // namespace

llvm::Expected<ByteView> ZipMember::start() const {
  if (!isDeflated())
    return stored;
  thread_local std::vector<char> buffer(kStartBytes);
  const llvm::MutableArrayRef<char> out(buffer.data(), std::min(size(), kStartBytes));
  KL_CHECK(out.size() == size() ? inflateAll(*this, out) : inflateStart(*this, out));
  return ByteView({out.data(), out.size()});
}

llvm::Error ZipMember::inflateTo(const Spool &spool, uint64_t offset) const {
  if (size() <= kStartBytes) {
    KL_TRY(const ByteView all, start());
    return spool.write(offset, all);
  }
  return spool.fill(offset, size(),
                    [&](llvm::MutableArrayRef<char> out) { return inflateAll(*this, out); });
}

llvm::Error ZipMember::verify(ByteView contents) const {
  const uint32_t checksum = libdeflate_crc32(0, contents.data(), contents.size());
  return contents.size() == size() && checksum == info.crc ? llvm::Error::success()
                                                           : damaged(*this);
}

llvm::Expected<Contents> ZipMember::contents() const {
  if (!isDeflated()) {
    KL_CHECK(verify(stored));
    return Contents{stored};
  }
  KL_TRY(const std::unique_ptr<Spool> spool, Spool::create());
  KL_CHECK(inflateTo(*spool, 0));
  KL_TRY(const std::shared_ptr<const MappedFile> mapping, spool->map());
  return Contents{mapping->bytes(), mapping};
}

llvm::Expected<std::vector<ZipMember>> readZipTable(ByteView zip) {
  ZipCursor cursor{zip};
  zlib_filefunc64_def functions = cursor.functions();
  const std::unique_ptr<void, decltype(&unzClose)> file(unzOpen2_64("", &functions), unzClose);
  if (!file)
    return unreadableTable();
  std::vector<ZipMember> members;
  uint64_t storedBytes = 0;
  for (int status = unzGoToFirstFile(file.get()); status != UNZ_END_OF_LIST_OF_FILE;
       status = unzGoToNextFile(file.get())) {
    if (status != UNZ_OK || members.size() == kMaxPackageEntries)
      return unreadableTable();
    KL_TRY(ZipMember member, currentMember(file.get(), zip));
    // Members that share their bytes could make a small file take very long.
    storedBytes += member.stored.size();
    if (storedBytes > zip.size())
      return unreadableTable();
    members.push_back(std::move(member));
  }
  // minizip also finds the table of a zip file that lies at the end of one that was cut.
  const uint64_t firstOffset = 30U + zip.readOr<uint16_t>(26, 0) + zip.readOr<uint16_t>(28, 0);
  if (llvm::none_of(members, [&](const ZipMember &member) {
        return static_cast<uint64_t>(member.stored.data() - zip.data()) == firstOffset;
      }))
    return unreadableTable();
  return members;
}

} // namespace kernlink::input
