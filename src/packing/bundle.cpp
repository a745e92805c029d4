// Clang's offload bundle, which is how HIP packs a code object for each target.
//   bundle:      magic, u64 count, then for each entry u64 offset, u64 size, u64 idLength, id
//   id:          hipv4-amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-
//   compressed:  "CCOB", u16 version, u16 method, sizes, u64 hash, then one stream
// Offsets count from the magic. Nothing is reserved from `count`: a damaged file can claim any.
#include "packing/bundle.h"

#include "device/unpacker.h"
#include "formats/signatures.h"
#include "packing/compression.h"
#include "support/byte_writing.h"
#include "support/unread.h"

#include <llvm/Support/MD5.h>

#include <zstd.h>

namespace kernlink::packing {
namespace {

constexpr uint64_t kBundleAlignment = 4096; ///< Of each payload, as Clang writes them.
constexpr std::array<uint64_t, 3> kCompressedHeaderBytes{20, 24, 32}; ///< By version.

struct BundleEntryHeader {
  uint64_t offset;
  uint64_t size;
  uint64_t idLength;
};

struct BundlePart {
  std::string id;
  ByteView payload;
};

bool isHostId(llvm::StringRef id) { return id.starts_with("host-"); }

/// Gives the size of the bundle.
llvm::Expected<uint64_t>
forEachPart(ByteView bytes, llvm::function_ref<llvm::Error(llvm::StringRef, ByteView)> visit) {
  KL_TRY(const auto count, bytes.read<uint64_t>(kBundleMagic.size()));
  uint64_t at = kBundleMagic.size() + sizeof count;
  uint64_t size = at;
  uint64_t payloadBytes = 0;
  for (uint64_t index = 0; index < count; ++index) {
    KL_TRY(const auto header, bytes.read<BundleEntryHeader>(at));
    KL_TRY(const ByteView id, bytes.slice(at + sizeof header, header.idLength));
    KL_TRY(const ByteView payload, bytes.slice(header.offset, header.size));
    KL_CHECK(visit(id.text(), payload));
    at += sizeof header + id.size();
    size = std::max({size, at, header.offset + header.size});
    payloadBytes += payload.size();
    if (payloadBytes > size)
      return fail("its entries overlap");
  }
  return size;
}

llvm::Expected<ImageSet> bundleEntries(ByteView bytes) {
  ImageSet set;
  KL_TRY(set.size, forEachPart(bytes, [&](llvm::StringRef id, ByteView payload) -> llvm::Error {
           KL_TRY(std::optional<device::Entry> entry, bundleEntry(id, payload));
           return entry ? set.add(std::move(*entry), payload.data() - bytes.data())
                        : llvm::Error::success();
         }));
  return set;
}

Rope layOutBundle(llvm::ArrayRef<BundlePart> parts) {
  std::string table = kBundleMagic.str() + bytesOf<uint64_t>(parts.size());
  uint64_t tableBytes = table.size();
  for (const BundlePart &part : parts)
    tableBytes += sizeof(BundleEntryHeader) + part.id.size();

  Rope payloads;
  for (const auto &[id, payload] : parts) {
    const uint64_t offset = llvm::alignTo(tableBytes + payloads.size(), kBundleAlignment);
    table += bytesOf(BundleEntryHeader{offset, payload.size(), id.size()}) + id;
    payloads.padTo(offset - tableBytes);
    payloads += Rope(payload);
  }
  return Rope(std::move(table)) += payloads;
}

/// A compressed bundle's stream, as an entry to decompress.
llvm::Expected<device::Entry> compressedStream(ByteView bytes) {
  KL_TRY(const auto version, bytes.read<uint16_t>(4));
  KL_TRY(const auto method, bytes.read<uint16_t>(6));
  if (version < 1 || version > 3 || method > 1)
    return fail("version {0} with method {1} is unknown", version, method);
  device::Entry entry;
  entry.declared.compression = method == 1 ? model::Compression::Zstd : model::Compression::Zlib;
  entry.declared.bundleVersion = version;
  const uint64_t headerSize = kCompressedHeaderBytes[version - 1];
  KL_TRY(const ByteView header, bytes.slice(0, headerSize));
  uint64_t total = bytes.size();
  if (version == 3) {
    total = header.readOr<uint64_t>(8, 0);
    entry.unpackedBytes = header.readOr<uint64_t>(16, 0);
  } else if (version == 2) {
    total = header.readOr<uint32_t>(8, 0);
    entry.unpackedBytes = header.readOr<uint32_t>(12, 0);
  } else {
    entry.unpackedBytes = header.readOr<uint32_t>(8, 0);
    if (method == 1) {
      const size_t frame =
          ZSTD_findFrameCompressedSize(bytes.data() + headerSize, total - headerSize);
      if (ZSTD_isError(frame))
        return fail("{0}", ZSTD_getErrorName(frame));
      total = headerSize + frame;
    }
  }
  if (total < headerSize || entry.unpackedBytes == 0)
    return fail("it claims to be empty");
  KL_TRY(entry.payload, bytes.slice(headerSize, total - headerSize));
  return entry;
}

uint64_t endOf(const device::Entry &stream, ByteView bundle) {
  return stream.payload.data() + stream.payload.size() - bundle.data();
}

llvm::Expected<ImageSet> compressedEntries(ByteView bytes) {
  KL_TRY(const device::Entry stream, compressedStream(bytes));
  KL_TRY(device::Unpacker unpacker, device::Unpacker::open(stream));
  KL_TRY(const ByteView bundle, unpacker.all());
  if (!bundle.startsWith(kBundleMagic))
    return fail("it holds no bundle");
  KL_TRY(ImageSet set, bundleEntries(bundle));
  set.size = endOf(stream, bytes);
  set.storage = unpacker.release();
  set.unpacked = bundle;
  for (device::Entry &entry : set.entries) {
    // The entries share one stream, so each is charged its part of it.
    entry.declared.compression = stream.declared.compression;
    entry.declared.bundleVersion = stream.declared.bundleVersion;
    entry.declared.storedBytes = entry.payload.size() * set.size / bundle.size();
  }
  return set;
}

} // namespace

llvm::Expected<std::optional<device::Entry>> bundleEntry(llvm::StringRef id, ByteView payload) {
  if (isHostId(id))
    return std::nullopt;
  // The triple before the target has three or four parts, and processors contain hyphens too.
  const size_t start = std::min({id.find("-gfx"), id.find("-sm_"), id.find("-amdgcnspirv")});
  const std::optional<model::Target> target =
      start == llvm::StringRef::npos ? std::nullopt : model::Target::parse(id.substr(start + 1));
  if (!target)
    return fail({model::Cause::UnknownBundleTarget,
                 format("the entry '{0}' names no GPU that kernlink knows", id.take_front(100))});
  return device::entryFor(payload, *target);
}

llvm::Expected<ImageSet> readBundle(ByteView bytes) {
  return because(model::Cause::DamagedBundle, bundleEntries(bytes));
}

llvm::Expected<ImageSet> readCompressedBundle(ByteView bytes) {
  return because(model::Cause::DamagedCompressedBundle, compressedEntries(bytes));
}

llvm::Expected<uint64_t> compressedBundleSize(ByteView bytes) {
  KL_TRY(const device::Entry stream,
         because(model::Cause::DamagedCompressedBundle, compressedStream(bytes)));
  return endOf(stream, bytes);
}

std::string writeBundle(llvm::ArrayRef<CodeObject> objects) {
  // Clang's tools expect an entry for the host, and leave it empty.
  std::vector<BundlePart> parts{{"host-x86_64-unknown-linux-gnu-", {}}};
  for (const CodeObject &object : objects)
    parts.push_back(
        {"hipv4-amdgcn-amd-amdhsa--" + object.target.name(), ByteView(object.contents)});
  return layOutBundle(parts).flattened();
}

llvm::Expected<Rope> bundleWithOnly(ByteView bundle, llvm::ArrayRef<size_t> images) {
  std::vector<BundlePart> parts;
  size_t index = 0;
  KL_CHECK(forEachPart(bundle, [&](llvm::StringRef id, ByteView payload) {
             if (isHostId(id) || llvm::is_contained(images, index++))
               parts.push_back({id.str(), payload});
             return llvm::Error::success();
           }).takeError());
  return layOutBundle(parts);
}

llvm::Expected<std::string> compressBundle(llvm::StringRef bundle, model::Compression method,
                                           uint16_t version) {
  KL_TRY(const std::string stream, compress(bundle, method));
  const uint64_t total = kCompressedHeaderBytes[version - 1] + stream.size();
  const auto sizeField = [&](uint64_t size) {
    return version == 3 ? bytesOf(size) : bytesOf(static_cast<uint32_t>(size));
  };
  return kCompressedBundleMagic.str() + bytesOf(version) +
         bytesOf<uint16_t>(method == model::Compression::Zstd) +
         (version == 1 ? "" : sizeField(total)) + sizeField(bundle.size()) +
         bytesOf(llvm::MD5Hash(bundle)) + stream;
}

} // namespace kernlink::packing
