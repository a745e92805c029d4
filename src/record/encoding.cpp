//   record:  u32 version, u32 size of the body, the body as one zstd frame with a checksum
//   body:    source, isVerified, isRelocatable, registrations, [layout], [entry]
//   layout:  shape, type, bits, isCopied, inSystemHeader, pointee + 1 or 0, [member]
//   entry:   name, isKernel, role, [member]
//   member:  name, bitOffset, index of its layout
// In the body a number is a ULEB128, a text ends in NUL, and a [list] starts with its length.
// We never reserve memory from a length: a damaged file can claim any.
#include "record/encoding.h"

#include "support/byte_writing.h"
#include "support/limits.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

#include <zstd.h>

namespace kernlink::record {
namespace {

using manifest::Layout;
using manifest::Member;
using manifest::Shape;

constexpr int kRecordZstdLevel = 15;

struct Head {
  uint32_t version;
  uint32_t bodyBytes;
};

class BodyWriter {
public:
  explicit BodyWriter(const Record &record) {
    put(record.source, record.isVerified, record.isRelocatable, record.registrations,
        record.layouts.size());
    for (const Layout &layout : record.layouts)
      put(layout.shape, layout.type, layout.bits, layout.isCopied, layout.place.inSystemHeader,
          layout.pointee == manifest::kNoLayout ? 0 : layout.pointee + 1, layout.members);
    put(record.entries.size());
    for (const Entry &entry : record.entries)
      put(entry.name, entry.isKernel, entry.role, entry.values);
  }

  std::string body;

private:
  void put(const auto &...values) { (putOne(values), ...); }
  void putOne(const std::string &text) { out << text << '\0'; }
  void putOne(auto number) { llvm::encodeULEB128(static_cast<uint64_t>(number), out); }
  void putOne(const std::vector<Member> &members) {
    put(members.size());
    for (const Member &member : members)
      put(member.name, member.bitOffset, member.layout);
  }

  llvm::raw_string_ostream out{body};
};

/// What it gives is safe to walk: indices are in range, and members nest to a bounded depth.
class BodyReader {
public:
  explicit BodyReader(llvm::StringRef body) : data(body, /*IsLittleEndian=*/true, 8) {}

  llvm::Expected<Record> read() {
    record.source = text(kMaxPathBytes);
    record.isVerified = flag();
    record.isRelocatable = flag();
    record.registrations = number(UINT32_MAX);
    const uint64_t layoutCount = number(manifest::kNoLayout - 1);
    while (record.layouts.size() < layoutCount && isSound())
      readLayout(layoutCount);
    for (uint64_t count = number(UINT32_MAX); count > 0 && isSound(); --count) {
      Entry entry{text(kMaxNameBytes), flag(), choice(Role::Refers), members()};
      isValid &= entry.isKernel || entry.values.size() == 1;
      record.entries.push_back(std::move(entry));
    }
    isValid &= data.eof(cursor);
    if (llvm::errorToBool(cursor.takeError()) || !isValid)
      return fail("it is damaged");
    return std::move(record);
  }

private:
  bool isSound() { return cursor && isValid; }

  uint64_t number(uint64_t most) {
    const uint64_t value = data.getULEB128(cursor);
    isValid &= value <= most;
    return std::min(value, most);
  }

  bool flag() { return number(1) != 0; }
  template <class Enum> Enum choice(Enum last) { return Enum(number(uint64_t(last))); }

  std::string text(uint64_t mostBytes) {
    const llvm::StringRef found = data.getCStrRef(cursor);
    isValid &= found.size() <= mostBytes;
    return found.str();
  }

  std::vector<Member> members() {
    std::vector<Member> list;
    for (uint64_t count = number(kMaxLinkRecordMembers); count > 0 && isSound(); --count) {
      list.push_back({text(kMaxLinkRecordWordBytes), number(UINT64_MAX), number(UINT32_MAX), {}});
      isValid &= list.back().layout < record.layouts.size();
    }
    return list;
  }

  void readLayout(uint64_t layoutCount) {
    Layout layout{
        choice(Shape::Closure), text(kMaxLinkRecordWordBytes), number(UINT64_MAX), {}, {}};
    layout.isCopied = flag();
    layout.place.inSystemHeader = flag();
    if (const uint64_t pointee = number(layoutCount); pointee != 0)
      layout.pointee = pointee - 1;
    layout.members = members();
    if (!isSound())
      return;
    unsigned depth = 1;
    for (const Member &member : layout.members)
      depth = std::max(depth, depths[member.layout] + 1);
    isValid &= depth <= kMaxLinkRecordDepth &&
               (layout.shape != Shape::Array || layout.members.size() == 1);
    depths.push_back(depth);
    record.layouts.push_back(std::move(layout));
  }

  llvm::DataExtractor data;
  llvm::DataExtractor::Cursor cursor{0};
  bool isValid = true;
  Record record;
  std::vector<unsigned> depths;
};

} // namespace

llvm::Expected<std::string> encode(const Record &record) {
  const std::string body = BodyWriter(record).body;
  std::string packed(ZSTD_compressBound(body.size()), '\0');
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> encoder(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(encoder.get(), ZSTD_c_compressionLevel, kRecordZstdLevel);
  // A damaged offset must not pass for a mismatch.
  ZSTD_CCtx_setParameter(encoder.get(), ZSTD_c_checksumFlag, 1);
  const size_t size =
      ZSTD_compress2(encoder.get(), packed.data(), packed.size(), body.data(), body.size());
  if (ZSTD_isError(size))
    return fail("cannot compress the link record: {0}", ZSTD_getErrorName(size));
  return bytesOf(Head{kVersion, static_cast<uint32_t>(body.size())}) + packed.substr(0, size);
}

llvm::Expected<Record> decode(ByteView bytes, uint64_t &bytesLeft) {
  KL_TRY(const Head head, bytes.read<Head>(0));
  if (head.version != kVersion)
    return fail("it has version {0}, and this kernlink reads version {1}", head.version, kVersion);
  if (head.bodyBytes > bytesLeft)
    return fail("it is too large");
  bytesLeft -= head.bodyBytes;
  const ByteView packed = bytes.from(sizeof head);
  std::string body(head.bodyBytes, '\0');
  if (ZSTD_decompress(body.data(), body.size(), packed.data(), packed.size()) != body.size())
    return fail("it is damaged");
  return decodeBody(body);
}

llvm::Expected<Record> decodeBody(llvm::StringRef body) { return BodyReader(body).read(); }

} // namespace kernlink::record
