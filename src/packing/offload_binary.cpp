// LLVM's offload section: records back to back, each one image with a table of strings.
// llvm::object::OffloadBinary trusts the offsets inside a record, so we read them ourselves.
#include "packing/offload_binary.h"

#include "formats/signatures.h"
#include "packing/fat_binary.h"
#include "support/limits.h"
#include "support/unread.h"

namespace kernlink::packing {
namespace {

struct OffloadHeader {
  uint32_t magic;
  uint32_t version;
  uint64_t size;
  uint64_t entryOffset;
  uint64_t entrySize;
};

struct OffloadEntry {
  uint16_t imageKind; ///< Not reliable: cubins come marked as plain objects.
  uint16_t producer;
  uint32_t flags;
  uint64_t stringsOffset;
  uint64_t stringCount;
  uint64_t imageOffset;
  uint64_t imageSize;
};

struct OffloadString {
  uint64_t key;
  uint64_t value;
};

llvm::Expected<model::Target> offloadTarget(ByteView record, const OffloadEntry &entry) {

  for (uint64_t index = 0; index < std::min(entry.stringCount, kMaxOffloadStrings); ++index) {
    KL_TRY(const auto pair,
           record.read<OffloadString>(entry.stringsOffset + index * sizeof(OffloadString)));
    KL_TRY(const llvm::StringRef key, record.string(pair.key));
    if (key != "arch")
      continue;
    KL_TRY(const llvm::StringRef value, record.string(pair.value));
    if (std::optional<model::Target> target = model::Target::parse(value))
      return *target;
    return fail("'{0}' is no GPU that kernlink knows", value.take_front(100));
  }
  return fail("a record names no GPU");
}

llvm::Expected<ImageSet> offloadRecords(ByteView bytes) {
  ImageSet set;
  while (bytes.from(set.size).startsWith(kOffloadBinaryMagic)) {
    KL_TRY(const auto header, bytes.read<OffloadHeader>(set.size));
    if (header.version != 1)
      return fail("version {0} is unknown", header.version);
    KL_TRY(const ByteView record, bytes.slice(set.size, header.size));
    KL_TRY(const auto entry, record.read<OffloadEntry>(header.entryOffset));
    KL_TRY(const ByteView payload, record.slice(entry.imageOffset, entry.imageSize));
    const uint64_t offset = set.size + entry.imageOffset;
    if (payload.startsWith(kFatBinaryMagic)) {
      KL_TRY(const ImageSet inner, readFatBinary(payload));
      for (const device::Entry &each : inner.entries)
        KL_CHECK(set.add(each, offset + each.declared.range.offset));
    } else {
      KL_TRY(const model::Target target, offloadTarget(record, entry));
      KL_CHECK(set.add(device::entryFor(payload, target), offset));
    }
    set.size += record.size();
  }
  return set;
}

} // namespace

llvm::Expected<ImageSet> readOffloadBinaries(ByteView bytes) {
  return because(model::Cause::DamagedOffloadSection, offloadRecords(bytes));
}

} // namespace kernlink::packing
