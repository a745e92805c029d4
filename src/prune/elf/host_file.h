// An ELF file as `prune` needs to see it: its tables, and the image sets that it could move.
#pragma once

#include "formats/elf.h"
#include "formats/signatures.h"
#include "model/binary.h"
#include "packing/rope.h"

namespace kernlink::prune {

inline constexpr uint64_t kSmallestPage = 4096;
/// A wrapper is u32 magic, u32 version, then the pointer to its images.
inline constexpr uint64_t kPointerInWrapper = 8;

/// In an object, where nothing has an address yet, file offsets stand for addresses.
struct HostFile {
  /// Refuses a linked file whose segments would not load its sections where they say they are.
  static llvm::Expected<HostFile> open(ByteView bytes);

  bool isObject() const { return header.e_type == llvm::ELF::ET_REL; }
  uint64_t offsetOf(size_t section, uint64_t address) const {
    return sectionHeaders[section].sh_offset + (address - sections[section].address);
  }
  /// Where the file stores the byte at `address`.
  std::optional<uint64_t> offsetOf(uint64_t address) const;
  /// The inverse, for a linked file; 0 if that byte is not loaded.
  uint64_t addressOf(uint64_t offset) const;
  /// What the values of the symbols in a section count from.
  uint64_t symbolBase(size_t section) const { return isObject() ? sections[section].address : 0; }
  bool isImageSection(size_t section) const;

  ByteView bytes;
  elf::Header header{};
  std::vector<elf::Section> sections = {};
  std::vector<elf::SectionHeader> sectionHeaders = {};
  std::vector<elf::Segment> segments = {};
};

/// An image set in an image section.
struct StoredSet {
  const model::Module *module;
  size_t section;
  uint64_t address;
  uint64_t alignment;
  packing::Rope contents; ///< What it holds in the output.
  bool isChanged = false;
  bool hasWrapper = false;
  bool isPinned = false; ///< It keeps its address and its bytes.
  size_t newSection = section;
  uint64_t newAddress = address;
};

/// By address.
std::vector<StoredSet> storedSets(const HostFile &file, const model::Binary &binary);

} // namespace kernlink::prune
