// NVIDIA's fat binary: a header, then entries back to back, each a header and a payload.
// The layout is not published. The field names are ours; docs/gpus.md says what is inferred.
// What we write is byte for byte what `fatbinary` writes.
#include "packing/fat_binary.h"

#include "device/unpacker.h"
#include "formats/signatures.h"
#include "packing/compression.h"
#include "support/byte_writing.h"
#include "support/unread.h"

#include <llvm/BinaryFormat/ELF.h>

namespace kernlink::packing {
namespace {

struct FatBinaryHeader {
  uint32_t magic = ByteView(kFatBinaryMagic).readOr<uint32_t>(0, 0);
  uint16_t version = 1;
  uint16_t headerSize = sizeof(FatBinaryHeader);
  uint64_t entriesSize = 0;
};

struct FatEntryHeader {
  uint16_t kind = 0;
  uint16_t version = 0x0101;
  uint32_t headerSize = 0;
  uint64_t paddedSize = 0; ///< Of the payload, a multiple of 8.
  uint32_t compressedSize = 0;
  uint32_t optionsOffset = 0;
  uint16_t minor = 0;
  uint16_t major = 0;
  uint32_t sm = 0;
  uint64_t sourceName = 0;
  uint64_t flags = 0;
  uint64_t obfuscation = 0;
  uint64_t unpackedSize = 0;
};
static_assert(sizeof(FatEntryHeader) == 64);

/// Follows an entry's header: an empty option string, then `length` bytes of `.nv.compat`.
struct FatOptionsHeader {
  uint32_t offset = sizeof(FatEntryHeader) + sizeof(FatOptionsHeader);
  uint32_t length = 0;
};

constexpr uint32_t kFirstSmWithCompatibility = 100;

enum FatEntryKind : uint16_t { kPtxEntry = 1, kCubinEntry = 2, kLtoEntry = 8 };
enum FatEntryFlag : uint64_t {
  kLinux64Flags = 0x11,
  kLz4Flag = 0x2000,
  kZstdFlag = 0x8000,
  kArchitectureFlag = 0x100000,
  kFamilyFlag = 0x200000,
  kCompatibilityFlag = 0x1000000,
};

llvm::Expected<device::Entry> fatEntry(const FatEntryHeader &header, ByteView payload) {
  const uint64_t size = header.headerSize + header.paddedSize;
  device::Entry entry{.declared = {.range = {0, size}, .storedBytes = size}, .payload = payload};
  model::Image &image = entry.declared;
  image.target.sm = header.sm;
  if (header.flags & kArchitectureFlag)
    image.target.suffix = model::Suffix::Architecture;
  else if (header.flags & kFamilyFlag)
    image.target.suffix = model::Suffix::Family;

  if (header.kind == kPtxEntry) {
    image.kind = model::ImageKind::Ptx;
    image.target.isVirtual = true;
    image.version = header.major * 10 + header.minor;
  } else if (header.kind == kCubinEntry) {
    image.kind = model::ImageKind::Cubin;
  } else if (header.kind == kLtoEntry) {
    image.kind = model::ImageKind::LinkTimeIr;
  }

  if (header.flags & (kLz4Flag | kZstdFlag)) {
    image.compression =
        header.flags & kZstdFlag ? model::Compression::Zstd : model::Compression::Lz4;
    entry.unpackedBytes = header.unpackedSize;
    KL_TRY(entry.payload, payload.slice(0, header.compressedSize));
  }
  return entry;
}

llvm::Expected<ImageSet> fatEntries(ByteView bytes) {
  KL_TRY(const auto header, bytes.read<FatBinaryHeader>(0));
  if (header.version != 1 || header.headerSize < sizeof header)
    return fail("version {0} with a header of {1} bytes is unknown", header.version,
                header.headerSize);
  KL_TRY(const ByteView entries, bytes.slice(header.headerSize, header.entriesSize));
  ImageSet set{.size = header.headerSize + header.entriesSize};
  for (uint64_t at = 0; at < entries.size();) {
    KL_TRY(const auto entryHeader, entries.read<FatEntryHeader>(at));
    if (entryHeader.headerSize < sizeof entryHeader)
      return fail("the entry at offset {0:x} has a header of only {1} bytes", at,
                  entryHeader.headerSize);
    at += entryHeader.headerSize;
    KL_TRY(const ByteView payload, entries.slice(at, entryHeader.paddedSize));
    KL_TRY(device::Entry entry, fatEntry(entryHeader, payload));
    KL_CHECK(set.add(std::move(entry), header.headerSize + at - entryHeader.headerSize));
    at += payload.size();
  }
  return set;
}

std::string entryOptions(llvm::StringRef compatibility) {
  const FatOptionsHeader header{.length = static_cast<uint32_t>(compatibility.size())};
  return padded(bytesOf(header) + '\0' + compatibility.str(), 8);
}

} // namespace

llvm::Expected<ImageSet> readFatBinary(ByteView bytes) {
  return because(model::Cause::DamagedFatBinary, fatEntries(bytes));
}

std::string writeFatBinaryEntry(const model::Image &image, llvm::StringRef contents,
                                llvm::StringRef compatibility) {
  FatEntryHeader header{.sm = image.target.sm, .flags = kLinux64Flags};
  if (image.target.suffix != model::Suffix::None)
    header.flags |= image.target.suffix == model::Suffix::Family ? kFamilyFlag : kArchitectureFlag;

  std::string options;
  std::string payload = contents.str();
  if (image.kind == model::ImageKind::Ptx) {
    header.kind = kPtxEntry;
    header.major = image.version / 10;
    header.minor = image.version % 10;
    options = entryOptions("");
    payload += '\0';
  } else {
    header.kind = kCubinEntry;
    header.major = 1;
    header.minor = contents.bytes_begin()[llvm::ELF::EI_ABIVERSION];
    if (image.target.sm >= kFirstSmWithCompatibility) {
      header.flags |= kCompatibilityFlag;
      if (!compatibility.empty())
        options = entryOptions(compatibility);
    }
  }
  payload = padded(std::move(payload), 8);
  header.optionsOffset = options.empty() ? 0 : sizeof header;
  header.headerSize = sizeof header + options.size();
  header.paddedSize = payload.size();
  return bytesOf(header) + options + payload;
}

std::string writeFatBinary(llvm::StringRef entries) {
  return bytesOf(FatBinaryHeader{.entriesSize = entries.size()}).append(entries);
}

Rope rewriteFatBinary(ByteView original, const Rope &entries) {
  auto header = original.readOr(0, FatBinaryHeader{});
  header.entriesSize = entries.size();
  Rope set(bytesOf(header));
  set += Rope(ByteView(original.text().slice(sizeof header, header.headerSize)));
  return set += entries;
}

llvm::Expected<std::string> recompressFatBinaryEntry(ByteView entry, model::Compression method) {
  KL_TRY(auto header, entry.read<FatEntryHeader>(0));
  KL_TRY(const device::Entry stored, fatEntry(header, entry.from(header.headerSize)));
  KL_TRY(device::Unpacker unpacker, device::Unpacker::open(stored));
  KL_TRY(const ByteView contents, unpacker.all());
  KL_TRY(std::string payload, compress(contents.text(), method));
  header.flags &= ~(kLz4Flag | kZstdFlag);
  if (payload.size() < contents.size()) {
    header.flags |= method == model::Compression::Zstd ? kZstdFlag : kLz4Flag;
    header.compressedSize = payload.size();
    header.unpackedSize = contents.size();
  } else {
    header.compressedSize = header.unpackedSize = 0;
    payload = contents.text();
  }
  payload = padded(std::move(payload), 8);
  header.paddedSize = payload.size();
  return bytesOf(header).append(entry.text().slice(sizeof header, header.headerSize)) + payload;
}

llvm::Expected<llvm::StringRef> ptxOptions(ByteView entry) {
  KL_TRY(const auto header, entry.read<FatEntryHeader>(0));
  if (header.optionsOffset == 0)
    return "";
  KL_TRY(const auto options, entry.read<FatOptionsHeader>(header.optionsOffset));
  KL_TRY(const ByteView text, entry.slice(options.offset, options.length));
  return text.text();
}

} // namespace kernlink::packing
