#include "device/unpacker.h"

#include "support/spool.h"
#include "support/text.h"
#include "support/unread.h"

#include <llvm/Support/Process.h>

#include <atomic>

#define ZSTD_STATIC_LINKING_ONLY // For ZSTD_d_stableOutBuffer.
#include <lz4.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

namespace kernlink::device {
namespace {

using model::Cause;
using model::Compression;

ZSTD_DCtx *threadDecoder() {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  return decoder.get();
}

/// What large images may take of memory, on all threads and together with the heap, which grows
/// with the number of inputs.
constexpr uint64_t kSharedBytes = 128 * kMiB;

/// In huge pages where it can. Null if there is no memory.
std::shared_ptr<char> allocatePages(uint64_t bytes) {
  char *memory = static_cast<char *>(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (memory == MAP_FAILED)
    return nullptr;
  madvise(memory + kMiB, bytes - kMiB, MADV_HUGEPAGE); // Small images would pay for a whole one.
  return {memory, [bytes](char *mapped) { munmap(mapped, bytes); }};
}

/// Fresh memory costs as much in page faults as decompressing into it, so a thread keeps one
/// buffer.
class ThreadBuffer {
public:
  ThreadBuffer() = default;
  ThreadBuffer(const ThreadBuffer &) = delete;
  ~ThreadBuffer() { largeBytesOfAll -= largeBytes(); }

  static std::shared_ptr<char> take(uint64_t size) {
    thread_local ThreadBuffer buffer;
    return size > kSharedBytes ? allocatePages(size) : buffer.resize(size);
  }

  static bool areAllAffordable() {
    return largeBytesOfAll + llvm::sys::Process::GetMallocUsage() <= kSharedBytes;
  }

private:
  std::shared_ptr<char> resize(uint64_t newSize) {
    // Large images are rare, so what the last one took beyond the usual is given back.
    const uint64_t keptBytes = llvm::alignTo(std::max(newSize, 8 * kMiB), kMiB);
    if (memory.use_count() != 1 || newSize > capacity) {
      capacity = newSize > Unpacker::kResidentBytes ? kSharedBytes : Unpacker::kResidentBytes;
      memory = allocatePages(capacity);
    } else if (size > keptBytes) {
      madvise(memory.get() + keptBytes, capacity - keptBytes, MADV_DONTNEED);
    }
    largeBytesOfAll -= largeBytes();
    size = newSize;
    largeBytesOfAll += largeBytes();
    return memory;
  }

  uint64_t largeBytes() const { return size > Unpacker::kResidentBytes ? size : 0; }

  static inline std::atomic<uint64_t> largeBytesOfAll = 0;
  std::shared_ptr<char> memory;
  uint64_t capacity = 0;
  uint64_t size = 0;
};

} // namespace

llvm::Expected<Unpacker> Unpacker::open(const Entry &entry) {
  Unpacker unpacker;
  unpacker.input = entry.payload;
  unpacker.total = entry.unpackedBytes;
  if (entry.unpackedBytes == 0) {
    unpacker.total = entry.payload.size();
    return unpacker;
  }
  if (entry.unpackedBytes >= kMaxImageBytes || entry.payload.size() >= kMaxImageBytes)
    return fail(
        {Cause::PastLimit, format("it claims {0} when decompressed, past the limit of {1}",
                                  byteSize(entry.unpackedBytes), byteSize(kMaxImageBytes))});
  if (expandsTooFar(entry.payload.size(), entry.unpackedBytes, kMaxImageExpansion))
    return fail(
        {Cause::PastLimit, format("it claims to grow from {0} to {1}, past the limit of {2} times",
                                  byteSize(entry.payload.size()), byteSize(entry.unpackedBytes),
                                  kMaxImageExpansion)});
  unpacker.compression = entry.declared.compression;
  unpacker.buffer = ThreadBuffer::take(entry.unpackedBytes);
  if (!unpacker.buffer)
    return fail({Cause::NoMemory, format("no memory for the {0} that it decompresses to",
                                         byteSize(entry.unpackedBytes))});
  return unpacker;
}

llvm::Expected<ByteView> Unpacker::prefix(uint64_t count) {
  if (!isCompressed())
    return input;
  count = std::min(count, total);
  if (produced < count) {
    if (compression == Compression::Zstd)
      KL_CHECK(inflateZstd(count));
    else if (compression == Compression::Lz4)
      KL_CHECK(inflateLz4(count));
    else
      KL_CHECK(inflateZlib());
  }
  if (produced < count)
    return fail(
        {Cause::ShortData,
         format("it decompresses to {0} bytes, not the {1} that it claims", produced, total)});
  return ByteView({buffer.get(), produced});
}

llvm::Expected<ByteView> Unpacker::allForLookup() {
  if (!isCompressed() || total <= kResidentBytes ||
      (total <= kSharedBytes && ThreadBuffer::areAllAffordable()))
    return all();
  const auto spool = llvm::expectedToOptional(Spool::create());
  bool hasRoom = false;
  const auto decompress = [&](llvm::MutableArrayRef<char> out) {
    hasRoom = true;
    buffer = {std::shared_ptr<void>(), out.data()};
    consumed = produced = 0;
    return all().takeError();
  };
  llvm::Error error = spool ? (*spool)->fill(0, total, decompress) : llvm::Error::success();
  if (!hasRoom) {
    llvm::consumeError(std::move(error));
    return all();
  }
  KL_CHECK(std::move(error));
  KL_TRY(const std::shared_ptr<MappedFile> file, because(Cause::NoMemory, (*spool)->map()));
  buffer = {file, const_cast<char *>(file->bytes().data())};
  return all();
}

llvm::Error Unpacker::inflateZstd(uint64_t count) {
  ZSTD_DCtx *decoder = threadDecoder();
  if (consumed == 0) {
    ZSTD_DCtx_reset(decoder, ZSTD_reset_session_only);
    // Decode straight into our buffer, which then also serves as the window, whatever its size.
    ZSTD_DCtx_setParameter(decoder, ZSTD_d_stableOutBuffer, 1);
    ZSTD_DCtx_setParameter(decoder, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
  }
  // The decoder stops when its input runs out, so it is fed one block at a time.
  uint64_t feed = count == total ? input.size() : ZSTD_FRAMEHEADERSIZE_MAX;
  while (consumed < input.size() && (produced < count || count == total)) {
    ZSTD_inBuffer in{input.data(), std::min(consumed + feed, input.size()), consumed};
    ZSTD_outBuffer out{buffer.get(), total, produced};
    feed = ZSTD_decompressStream(decoder, &out, &in);
    if (ZSTD_isError(feed)) {
      consumed = produced = 0;
      return because(Cause::DamagedZstd, fail("{0}", ZSTD_getErrorName(feed)));
    }
    consumed = feed == 0 ? input.size() : in.pos;
    produced = out.pos;
  }
  return llvm::Error::success();
}

llvm::Error Unpacker::inflateLz4(uint64_t count) {
  // A raw block cannot be resumed, so grow fast enough that starting over stays cheap.
  count = std::min(std::max({count, expected, 2 * produced}), total);
  const int inputSize = static_cast<int>(input.size());
  const int capacity = static_cast<int>(total);
  const int result = count == total
                         ? LZ4_decompress_safe(input.data(), buffer.get(), inputSize, capacity)
                         : LZ4_decompress_safe_partial(input.data(), buffer.get(), inputSize,
                                                       static_cast<int>(count), capacity);
  if (result < 0)
    return fail(Cause::DamagedLz4);
  produced = result;
  return llvm::Error::success();
}

llvm::Error Unpacker::inflateZlib() {
  uLongf size = total;
  const int result = uncompress(reinterpret_cast<Bytef *>(buffer.get()), &size,
                                input.text().bytes_begin(), input.size());
  if (result != Z_OK)
    return because(Cause::DamagedZlib, fail("{0}", zError(result)));
  produced = size;
  return llvm::Error::success();
}

} // namespace kernlink::device
