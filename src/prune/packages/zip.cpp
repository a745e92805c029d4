#include "prune/packages/zip.h"

#include "inspect/input/package.h"
#include "support/limits.h"

#include <llvm/ADT/StringSet.h>

#include <zlib.h>

namespace kernlink::prune {
namespace {

constexpr unsigned kUtf8NameFlag = 0x800;
constexpr int kDeflateMemoryLevel = 8;

llvm::Error writeResult(int code) {
  if (code == ZIP_OK)
    return llvm::Error::success();
  return fail("cannot write the new wheel: {0}",
              code == ZIP_ERRNO ? llvm::errnoAsErrorCode().message() : format("error {0}", code));
}

/// Pieces that end on a byte boundary make one stream when they are joined.
llvm::Expected<std::string> deflated(ByteView piece, bool isLast) {
  constexpr size_t kFlushBytes = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, kDeflateMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return fail("no memory to compress with");
  std::string out(deflateBound(&stream, piece.size()) + kFlushBytes, '\0');
  stream.next_in = const_cast<Bytef *>(piece.text().bytes_begin());
  stream.avail_in = piece.size();
  stream.next_out = reinterpret_cast<Bytef *>(out.data());
  stream.avail_out = out.size();
  deflate(&stream, isLast ? Z_FINISH : Z_SYNC_FLUSH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

} // namespace

llvm::Expected<std::vector<ZipMember>> wheelMembers(ByteView wheel) {
  KL_TRY(std::vector<ZipMember> members, within("damaged wheel", input::readZipTable(wheel)));
  llvm::StringSet<> names;
  input::UnpackBudget budget{wheel.size()};
  for (const ZipMember &member : members) {
    if (!names.insert(member.name).second || llvm::is_contained(member.name, '\0'))
      return fail("damaged wheel: the name {0} does not stand for one file", member.name);
    KL_CHECK(budget.spend(member.size()));
  }
  return members;
}

llvm::Expected<ZipWriter> ZipWriter::open(const std::string &path) {
  ZipWriter writer;
  writer.file.reset(zipOpen64(path.c_str(), APPEND_STATUS_CREATE));
  KL_CHECK(writeResult(writer.file ? ZIP_OK : ZIP_ERRNO));
  return writer;
}

llvm::Error ZipWriter::begin(const ZipMember &entry, uint64_t size) {
  zip_fileinfo attributes{};
  attributes.dosDate = entry.info.dosDate;
  attributes.internal_fa = entry.info.internal_fa;
  attributes.external_fa = entry.info.external_fa;
  return writeResult(zipOpenNewFileInZip4_64(
      file.get(), entry.name.c_str(), &attributes, nullptr, 0, nullptr, 0, nullptr,
      static_cast<int>(entry.info.compression_method), Z_DEFAULT_COMPRESSION, /*raw=*/1, -MAX_WBITS,
      kDeflateMemoryLevel, Z_DEFAULT_STRATEGY, nullptr, 0, entry.info.version,
      entry.info.flag & kUtf8NameFlag, /*zip64=*/size > INT32_MAX));
}

llvm::Error ZipWriter::write(ByteView stored) {
  return writeResult(zipWriteInFileInZip(file.get(), stored.data(), stored.size()));
}

llvm::Error ZipWriter::copy(const ZipMember &entry) {
  KL_CHECK(begin(entry, entry.info.uncompressed_size));
  for (uint64_t at = 0; at < entry.stored.size(); at += 8 * kMiB) {
    const ByteView piece(entry.stored.text().substr(at, 8 * kMiB));
    KL_CHECK(write(piece));
  }
  return writeResult(
      zipCloseFileInZipRaw64(file.get(), entry.info.uncompressed_size, entry.info.crc));
}

llvm::Error ZipWriter::replace(const ZipMember &entry, ByteView contents, Workers &workers) {
  constexpr uint64_t kPiecesAtOnce = 64;
  KL_CHECK(begin(entry, contents.size()));
  uLong checksum = 0;
  for (uint64_t at = 0; at < contents.size(); at += kPiecesAtOnce * kMiB) {
    const ByteView batch(contents.text().substr(at, kPiecesAtOnce * kMiB));
    checksum = crc32_z(checksum, batch.text().bytes_begin(), batch.size());
    std::vector<std::string> pieces;
    if (entry.info.compression_method == Z_DEFLATED)
      pieces.resize(llvm::divideCeil(batch.size(), kMiB));
    else
      KL_CHECK(write(batch));
    KL_CHECK(workers.forEach(pieces.size(), [&](size_t index) {
      const ByteView piece(batch.text().substr(index * kMiB, kMiB));
      return deflated(piece, piece.text().end() == contents.text().end()).moveInto(pieces[index]);
    }));
    for (const std::string &piece : pieces)
      KL_CHECK(write(ByteView(piece)));
  }
  return writeResult(zipCloseFileInZipRaw64(file.get(), contents.size(), checksum));
}

llvm::Error ZipWriter::close() { return writeResult(zipClose(file.release(), nullptr)); }

} // namespace kernlink::prune
