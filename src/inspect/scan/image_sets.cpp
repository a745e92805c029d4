#include "inspect/scan/image_sets.h"

#include "formats/signatures.h"
#include "inspect/scan/ptx_strings.h"
#include "packing/bundle.h"
#include "packing/fat_binary.h"
#include "support/byte_search.h"
#include "support/limits.h"
#include "support/unread.h"

namespace kernlink::scan {
namespace {

using ImageSetVisitor = llvm::function_ref<void(uint64_t, llvm::Expected<packing::ImageSet>)>;

/// A cubin or code object with nothing around it. Only its own tables tell where it ends.
llvm::Expected<packing::ImageSet> looseImageAt(ByteView bytes) {
  KL_TRY(const uint64_t size, elf::fileSize(bytes));
  return packing::split(ByteView(bytes.text().take_front(size)));
}

/// Whether what follows a magic number is too much like an image set to be mere chance.
bool startsConvincingly(ByteView bytes) {
  // Compilers and loaders hold such headers as patterns, and compressed images start with one.
  if (bytes.startsWith(kElfMagic))
    return false;
  if (bytes.startsWith(kBundleMagic)) {
    const llvm::StringRef firstId = bytes.from(kBundleMagic.size() + 32).text();
    return firstId.starts_with("host-") || firstId.starts_with("hip-") ||
           firstId.starts_with("hipv4-");
  }
  if (bytes.startsWith(
          kFatBinaryMagic)) // Its version and header size, and its first entry's version.
    return bytes.readOr<uint32_t>(4, 0) == 0x00100001 && bytes.readOr<uint16_t>(18, 0) == 0x0101;
  // A compressed bundle has its stream after a header whose size goes by its version.
  const auto version = bytes.readOr<uint16_t>(4, 0);
  if (version < 1 || version > 3)
    return false;
  const ByteView stream = bytes.from(std::array{20, 24, 32}[version - 1]);
  const auto method = bytes.readOr<uint16_t>(6, 0);
  return (method == 1 && stream.startsWith("\x28\xb5\x2f\xfd")) ||
         (method == 0 && stream.startsWith("\x78"));
}

/// The offsets of the magic numbers that start in a piece of `bytes`, in order.
llvm::SmallVector<uint64_t> magicsIn(ByteView bytes, uint64_t start, uint64_t size) {
  static constexpr std::array kMagics{kFatBinaryMagic, kBundleMagic, kCompressedBundleMagic,
                                      kElfMagic, kPtxStart};
  // Wherever a magic number lies, its second or third byte is at an even offset.
  static constexpr auto kPairs = [] {
    std::array<uint16_t, 2 * kMagics.size()> pairs{};
    for (size_t index = 0; index < pairs.size(); ++index) {
      const char *pair = kMagics[index / 2].data() + 1 + index % 2;
      pairs[index] = std::bit_cast<uint16_t>(std::array{pair[0], pair[1]});
    }
    return pairs;
  }();
  llvm::SmallVector<uint64_t> hits;
  const uint64_t end = std::min(start + size, bytes.size());
  for (uint64_t at = start; at < end; at += ByteChunk::kBytes) {
    if (!ByteChunk(bytes.text(), at + 2).holdsPair(kPairs))
      continue;
    const ByteChunk chunk(bytes.text(), at);
    for (const llvm::StringLiteral magic : kMagics)
      for (uint64_t starts = chunk.where(magic[0]); starts != 0; starts &= starts - 1)
        if (const uint64_t hit = at + std::countr_zero(starts);
            hit < end && bytes.from(hit).startsWith(magic))
          hits.push_back(hit);
  }
  std::ranges::sort(hits);
  return hits;
}

/// Libraries that load their images by hand keep them among ordinary data.
void searchImageSets(ByteView bytes, uint64_t start, bool wantsLoose, ImageSetVisitor visit) {
  constexpr uint64_t kPieceBytes = 16384;
  unsigned falseStarts = 0;
  PtxStrings strings(bytes);
  for (uint64_t at = start; at < bytes.size();) {
    uint64_t end = at;
    for (const uint64_t hit : magicsIn(bytes, at, kPieceBytes)) {
      const ByteView rest = bytes.from(hit);
      if (rest.startsWith(kPtxStart)) {
        if (auto ptx = wantsLoose && hit >= end ? strings.moduleAt(hit) : std::nullopt) {
          end = hit + ptx->size;
          visit(hit, std::move(*ptx));
        }
        continue;
      }
      const bool isCompressed = rest.startsWith(kCompressedBundleMagic);
      const bool isLoose = rest.startsWith(kElfMagic);
      if (hit < end || (isCompressed && !startsConvincingly(rest)) ||
          (isLoose && !(wantsLoose && packing::identify(rest))))
        continue;
      llvm::Expected<packing::ImageSet> set = isLoose ? looseImageAt(rest) : splitHeaders(rest);
      if (set && (isCompressed || !set->entries.empty())) {
        end = hit + set->size;
        visit(hit, std::move(set));
      } else if (!set) {
        if (startsConvincingly(rest)) {
          visit(hit, std::move(set));
          wantsLoose = false; // Those that follow may be its own.
        } else
          llvm::consumeError(set.takeError());
        if (++falseStarts == kMaxFalseStarts)
          return visit(hit, fail(model::Cause::TooManyFalseStarts));
      }
    }
    at = std::max(end, at + kPieceBytes);
  }
}

bool holdsOnlyImageSets(const elf::Section &section) {
  return isImageSection(section.name) || section.name == kOffloadImageSection;
}

void walkImageSets(ByteView bytes, ImageSetVisitor visit) {
  for (uint64_t at = 0; (at = bytes.text().find_first_not_of('\0', at)) < bytes.size();) {
    llvm::Expected<packing::ImageSet> set = splitHeaders(bytes.from(at));
    if (!set) {
      visit(at, std::move(set));
      return searchImageSets(bytes, at + 1, false, visit);
    }
    const uint64_t size = set->size;
    visit(at, std::move(set));
    at += size;
  }
}

} // namespace

llvm::Expected<packing::ImageSet> splitHeaders(ByteView bytes) {
  if (packing::identify(bytes) != packing::Format::CompressedBundle)
    return packing::split(bytes);
  KL_TRY(const uint64_t size, packing::compressedBundleSize(bytes));
  return packing::ImageSet{.size = size};
}

bool mayHoldImageSets(const elf::Section &section) {
  using namespace llvm::ELF;
  const bool isData =
      section.type == SHT_PROGBITS && (section.flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
  return holdsOnlyImageSets(section) || (isData && !section.name.starts_with(".eh_frame") &&
                                         !section.name.starts_with(".gcc_except_table"));
}

void findImageSets(const elf::Section &section, ImageSetVisitor visit) {
  if (holdsOnlyImageSets(section))
    walkImageSets(section.bytes, visit);
  else
    searchImageSets(section.bytes, 0, true, visit);
}

} // namespace kernlink::scan
