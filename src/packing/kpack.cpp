// By the runtime in ROCm's rocm-systems repository, shared/kpack. Braces are MessagePack maps.
//   reference:  {kernel_name, kpack_search_paths: [path, …]}
//   archive:    "KPAK", u32 version, u64 offset of the table; the payloads; the table
//   table:      {gfx_arches: [target, …], toc: {entry: {target: {ordinal, original_size}}},
//                compression_scheme, and what that scheme needs}
//   "none":             blobs: [{offset, size}, …], by ordinal
//   "zstd-per-kernel":  zstd_offset and zstd_size, of a u32 count and then a u32 size and a frame
//                       for each ordinal
#include "packing/kpack.h"

#include "formats/message_pack.h"
#include "formats/signatures.h"
#include "support/limits.h"
#include "support/unread.h"

#include <set>

namespace kernlink::packing {
namespace {

struct KpackRow {
  llvm::StringRef entry;
  llvm::StringRef target;
  uint64_t ordinal = UINT64_MAX;
  uint64_t unpackedBytes = 0;
};

struct KpackTable {
  llvm::StringRef scheme = "none";
  std::set<llvm::StringRef> targets;
  std::vector<KpackRow> rows;
  std::vector<model::ByteRange> blobs;
  model::ByteRange frames;
};

using NumberFields = std::initializer_list<std::pair<llvm::StringRef, uint64_t *>>;

llvm::Error readField(MessageCursor &cursor, llvm::StringRef key, NumberFields fields) {
  const auto *field = std::ranges::find(fields, key, &NumberFields::value_type::first);
  return field == fields.end() ? cursor.skip() : cursor.read(*field->second);
}

llvm::Error readFields(MessageCursor &cursor, NumberFields fields) {
  return cursor.map([&](llvm::StringRef key) { return readField(cursor, key, fields); });
}

llvm::Error readTableValue(MessageCursor &cursor, llvm::StringRef key, KpackTable &table) {
  if (key == "compression_scheme")
    return cursor.read(table.scheme);
  if (key == "gfx_arches")
    return cursor.array([&]() -> llvm::Error {
      llvm::StringRef target;
      KL_CHECK(cursor.read(target));
      table.targets.insert(target);
      return llvm::Error::success();
    });
  if (key == "blobs")
    return cursor.array([&] {
      model::ByteRange &blob = table.blobs.emplace_back();
      return readFields(cursor, {{"offset", &blob.offset}, {"size", &blob.size}});
    });
  if (key == "toc")
    return cursor.map([&](llvm::StringRef entry) {
      return cursor.map([&](llvm::StringRef target) {
        KpackRow &row = table.rows.emplace_back(KpackRow{entry, target});
        return readFields(cursor,
                          {{"ordinal", &row.ordinal}, {"original_size", &row.unpackedBytes}});
      });
    });
  return readField(cursor, key,
                   {{"zstd_offset", &table.frames.offset}, {"zstd_size", &table.frames.size}});
}

llvm::Expected<std::vector<ByteView>> payloadsOf(const KpackTable &table, ByteView bytes) {
  std::vector<ByteView> payloads;
  if (table.scheme == "none") {
    for (const model::ByteRange &blob : table.blobs) {
      KL_TRY(payloads.emplace_back(), bytes.slice(blob.offset, blob.size));
    }
    return payloads;
  }
  if (table.scheme != "zstd-per-kernel")
    return fail("the compression '{0}' is unknown", table.scheme.take_front(100));
  KL_TRY(const ByteView frames, bytes.slice(table.frames.offset, table.frames.size));
  KL_TRY(const auto count, frames.read<uint32_t>(0));
  for (uint64_t at = 4; payloads.size() < count; at += 4 + payloads.back().size()) {
    KL_TRY(const auto size, frames.read<uint32_t>(at));
    KL_TRY(payloads.emplace_back(), frames.slice(at + 4, size));
  }
  return payloads;
}

llvm::Expected<KpackArchive> archiveIn(ByteView bytes) {
  if (!bytes.startsWith(kKpackMagic))
    return fail("it does not start like one");
  KL_TRY(const auto version, bytes.read<uint32_t>(4));
  if (version != 1)
    return fail("version {0} is unknown", version);
  KL_TRY(const auto tableOffset, bytes.read<uint64_t>(8));
  KpackTable table;
  MessageCursor cursor(bytes.from(tableOffset));
  KL_CHECK(within("its table", cursor.map([&](llvm::StringRef key) {
    return readTableValue(cursor, key, table);
  })));
  KL_TRY(const std::vector<ByteView> payloads, payloadsOf(table, bytes));

  KpackArchive archive;
  uint64_t payloadBytes = 0;
  for (const KpackRow &row : table.rows) {
    // The runtime asks an archive only for the targets that it lists.
    if (!table.targets.contains(row.target))
      continue;
    const std::optional<model::Target> target = model::Target::parse(row.target);
    if (!target || target->vendor != model::Vendor::Amd)
      return fail("'{0}' is no AMD target", row.target.take_front(100));
    if (row.ordinal >= payloads.size() || row.entry.size() > kMaxPathBytes)
      return fail("the entry {0} leads nowhere", row.entry.take_front(100));
    payloadBytes += payloads[row.ordinal].size();
    if (payloadBytes > bytes.size())
      return fail("its entries overlap");
    std::vector<device::Entry> &entries = archive[row.entry];
    if (entries.size() == kMaxImagesPerModule)
      return fail("an entry has more images than the limit of {0}", kMaxImagesPerModule);
    device::Entry &entry = entries.emplace_back(device::entryFor(payloads[row.ordinal], *target));
    if (table.scheme == "none")
      continue;
    if (entry.declared.kind == model::ImageKind::Unknown)
      entry.declared.kind = model::ImageKind::CodeObject;
    entry.declared.compression = model::Compression::Zstd;
    entry.unpackedBytes = row.unpackedBytes;
  }
  return archive;
}

llvm::Expected<KpackReference> referenceIn(ByteView bytes) {
  constexpr uint64_t kMaxReferenceBytes = 65536; // As in the runtime.
  KpackReference reference;
  MessageCursor cursor(ByteView(bytes.text().take_front(kMaxReferenceBytes)));
  KL_CHECK(cursor.map([&](llvm::StringRef key) {
    if (key == "kpack_search_paths")
      return cursor.array([&] { return cursor.read(reference.searchPaths.emplace_back()); });
    return key == "kernel_name" ? cursor.read(reference.name) : cursor.skip();
  }));
  if (reference.name.empty() || reference.searchPaths.empty())
    return fail("it lacks a name or a path");
  if (reference.searchPaths.size() > kMaxKpackSearchPaths)
    return fail("it has more paths than the limit of {0}", kMaxKpackSearchPaths);
  if (reference.name.size() > kMaxPathBytes)
    return fail("its name is past the limit of {0} bytes", kMaxPathBytes);
  return reference;
}

} // namespace

llvm::Expected<KpackReference> readKpackReference(ByteView bytes) {
  return because(model::Cause::DamagedKpackReference, referenceIn(bytes));
}

llvm::Expected<KpackArchive> readKpackArchive(ByteView bytes) {
  return because(model::Cause::DamagedKpack, archiveIn(bytes));
}

} // namespace kernlink::packing
