//   each member:  "PK\3\4", Description, name, extra fields, data
//   the table:    for each member a TableEntry, name, extra fields, comment
//   the end:      Zip64End and Zip64Locator if a number needs them, then ZipEnd
// A size or offset of all ones stands for one of 64 bits, in the extra field with id 1.
#include "prune/packages/zip_edit.h"

#include "formats/signatures.h"
#include "support/byte_writing.h"
#include "support/limits.h"

#include <zlib.h>

namespace kernlink::prune {
namespace {

using U16 = ZipEdit::U16;
using U32 = ZipEdit::U32;
using U64 = llvm::support::ulittle64_t;

constexpr llvm::StringLiteral kZipEntryMagic = "PK\1\2";
constexpr llvm::StringLiteral kZipEndMagic = "PK\5\6";
constexpr llvm::StringLiteral kZip64EndMagic = "PK\6\6";
constexpr llvm::StringLiteral kZip64LocatorMagic = "PK\6\7";
constexpr uint16_t kZip64FieldId = 1;
constexpr uint16_t kZip64Version = 45;
constexpr uint16_t kChecksumBehindDataFlag = 8;
constexpr uint16_t kUtf8NameFlag = 0x800;

// Each follows its magic.
struct Zip64End {
  U64 restBytes;
  U16 versionMadeBy, versionNeeded;
  U64 disks, entriesOnDisk, entries, tableBytes, tableOffset;
};
struct Zip64Locator {
  U32 disk;
  U64 endOffset;
  U32 diskCount;
};
struct ZipEnd {
  U32 disks;
  U16 entriesOnDisk, entries;
  U32 tableBytes, tableOffset;
  U16 commentBytes;
};

llvm::Error unreadableTable() { return fail("damaged package: its list of files cannot be read"); }

llvm::Expected<uint64_t> tableOffsetIn(ByteView zip) {
  const size_t end = zip.text().drop_back(std::min(zip.size(), sizeof(ZipEnd))).rfind(kZipEndMagic);
  if (end == llvm::StringRef::npos)
    return unreadableTable();
  const ByteView locator = zip.from(end - sizeof(Zip64Locator) - kZip64LocatorMagic.size());
  if (!locator.startsWith(kZip64LocatorMagic))
    return zip.readOr(end + kZipEndMagic.size(), ZipEnd{}).tableOffset;
  const uint64_t end64 = locator.readOr(kZip64LocatorMagic.size(), Zip64Locator{}).endOffset;
  return zip.from(end64).readOr(kZip64EndMagic.size(), Zip64End{}).tableOffset;
}

ByteView zip64Field(ByteView extra) {
  while (!extra.empty() && extra.readOr<uint16_t>(0, 0) != kZip64FieldId)
    extra = extra.from(4 + extra.readOr<uint16_t>(2, 0));
  return ByteView(extra.text().substr(4, extra.readOr<uint16_t>(2, 0)));
}

std::string zip64FieldOf(const std::string &numbers) {
  return numbers.empty() ? "" : bytesOf(kZip64FieldId) + bytesOf(U16(numbers.size())) + numbers;
}

std::string zipEnd(uint64_t entries, uint64_t tableOffset, uint64_t tableBytes) {
  std::string end;
  if (entries >= UINT16_MAX || std::max(tableOffset, tableBytes) >= UINT32_MAX)
    end = kZip64EndMagic.str() +
          bytesOf(Zip64End{U64(sizeof(Zip64End) - sizeof(U64)), U16(kZip64Version),
                           U16(kZip64Version), U64(0), U64(entries), U64(entries), U64(tableBytes),
                           U64(tableOffset)}) +
          kZip64LocatorMagic.str() +
          bytesOf(Zip64Locator{U32(0), U64(tableOffset + tableBytes), U32(1)});
  const U16 count(std::min<uint64_t>(entries, UINT16_MAX));
  return end + kZipEndMagic.str() +
         bytesOf(ZipEnd{U32(0), count, count, U32(std::min<uint64_t>(tableBytes, UINT32_MAX)),
                        U32(std::min<uint64_t>(tableOffset, UINT32_MAX)), U16(0)});
}

/// Pieces that end on a byte boundary make one stream when they are joined.
llvm::Expected<std::string> deflated(ByteView piece, bool isLast) {
  constexpr size_t kFlushBytes = 16;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, kMemoryLevel,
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

llvm::Expected<ZipEdit> ZipEdit::open(ByteView zip) {
  KL_TRY(TemporaryFile replacements, TemporaryFile::create());
  ZipEdit edit(zip, std::move(replacements));
  KL_TRY(uint64_t at, tableOffsetIn(zip));
  while (zip.from(at).startsWith(kZipEntryMagic))
    KL_CHECK(edit.addMember(at));
  std::ranges::sort(edit.members, {}, &Member::dataOffset);
  uint64_t end = 0;
  for (const Member &member : edit.members)
    if (member.dataOffset < std::exchange(end, member.dataOffset + member.storedBytes))
      return unreadableTable();
  return edit;
}

llvm::Error ZipEdit::addMember(uint64_t &tableOffset) {
  const TableEntry entry = zip.readOr(tableOffset, TableEntry{});
  const Description &described = entry.description;
  const llvm::StringRef rest = zip.from(tableOffset + sizeof entry).text();
  tableOffset += sizeof entry + described.nameBytes + described.extraBytes + entry.commentBytes;
  ByteView wide = zip64Field(ByteView(rest.substr(described.nameBytes, described.extraBytes)));
  const auto widened = [&](uint32_t number) -> uint64_t {
    return number == UINT32_MAX ? std::exchange(wide, wide.from(8)).readOr(0, UINT64_MAX) : number;
  };
  const uint64_t bytes = widened(described.bytes);
  const uint64_t storedBytes = widened(described.storedBytes);
  const uint64_t offset = widened(entry.offset);
  const Description own = zip.from(offset).readOr(kZipMagic.size(), Description{});
  const uint64_t nameOffset = offset + kZipMagic.size() + sizeof own;
  const uint64_t dataOffset = nameOffset + own.nameBytes + own.extraBytes;
  const llvm::StringRef name = rest.take_front(described.nameBytes);
  if (!zip.from(offset).startsWith(kZipMagic) || !zip.holds(dataOffset, storedBytes) ||
      name != zip.text().substr(nameOffset, own.nameBytes))
    return unreadableTable();
  members.push_back({entry, name, bytes, storedBytes, dataOffset});
  return llvm::Error::success();
}

llvm::Error ZipEdit::replace(size_t index, ByteView contents, Workers &workers) {
  constexpr uint64_t kPiecesAtOnce = 64;
  Member &member = members[index];
  Description &described = member.entry.description;
  const bool isStored = described.method == 0;
  const uint64_t start = replacementBytes;
  for (uint64_t at = 0; at < contents.size(); at += kPiecesAtOnce * kMiB) {
    const ByteView batch(contents.text().substr(at, kPiecesAtOnce * kMiB));
    std::vector<std::string> pieces(isStored ? 0 : llvm::divideCeil(batch.size(), kMiB));
    KL_CHECK(workers.forEach(pieces.size(), [&](size_t number) {
      const ByteView piece(batch.text().substr(number * kMiB, kMiB));
      return deflated(piece, piece.text().end() == contents.text().end()).moveInto(pieces[number]);
    }));
    packing::Rope stored(isStored ? batch : ByteView());
    for (const std::string &piece : pieces)
      stored += packing::Rope(ByteView(piece));
    KL_CHECK(replacements.append(stored));
    replacementBytes += stored.size();
  }
  described.method = isStored ? 0 : Z_DEFLATED;
  described.flags &= kUtf8NameFlag;
  described.checksum = crc32_z(0, contents.text().bytes_begin(), contents.size());
  member = {member.entry, member.name, contents.size(), replacementBytes - start, start, true};
  return llvm::Error::success();
}

llvm::Error ZipEdit::writeTo(const TemporaryFile &output) const {
  KL_TRY(const std::unique_ptr<MappedFile> replaced, replacements.map());
  packing::Rope file;
  std::string table;
  uint64_t entries = 0;
  for (const Member &member : members) {
    if (member.isRemoved)
      continue;
    ++entries;
    TableEntry entry = member.entry;
    Description &described = entry.description;
    const bool isLarge = std::max(member.bytes, member.storedBytes) >= UINT32_MAX;
    const bool isFar = file.size() >= UINT32_MAX;
    const std::string sizes = isLarge ? bytesOf(member.bytes) + bytesOf(member.storedBytes) : "";
    const std::string ownExtra = zip64FieldOf(sizes);
    const std::string tableExtra = zip64FieldOf(sizes + (isFar ? bytesOf(file.size()) : ""));
    if (isLarge || isFar)
      described.versionNeeded = std::max<uint16_t>(described.versionNeeded, kZip64Version);
    described.flags &= static_cast<uint16_t>(~kChecksumBehindDataFlag);
    described.bytes = isLarge ? UINT32_MAX : member.bytes;
    described.storedBytes = isLarge ? UINT32_MAX : member.storedBytes;
    entry.offset = isFar ? UINT32_MAX : file.size();
    entry.commentBytes = 0;

    described.extraBytes = ownExtra.size();
    file += packing::Rope(kZipMagic.str() + bytesOf(described) + member.name.str() + ownExtra);
    const ByteView source = member.isReplaced ? replaced->bytes() : zip;
    file += packing::Rope(ByteView(source.text().substr(member.dataOffset, member.storedBytes)));
    described.extraBytes = tableExtra.size();
    table += bytesOf(entry) + member.name.str() + tableExtra;
  }
  file += packing::Rope(table + zipEnd(entries, file.size(), table.size()));
  return output.append(file);
}

} // namespace kernlink::prune
