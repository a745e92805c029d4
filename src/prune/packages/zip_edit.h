// A zip file with new contents for some members. libarchive reads the old file and the new one, but
// it cannot write a wheel: it puts each member's checksum behind its data, which PyPI refuses, and
// it cannot copy a member as it is stored. So, as for a static archive, we set the fields that
// depend on a member's size ourselves.
#pragma once

#include "prune/job.h"
#include "prune/temporary_file.h"

#include <llvm/Support/Endian.h>

namespace kernlink::prune {

class ZipEdit {
public:
  /// `zip` must outlive the result.
  static llvm::Expected<ZipEdit> open(ByteView zip);

  /// Members are numbered in the order in which they are stored.
  size_t size() const { return members.size(); }
  llvm::StringRef nameOf(size_t member) const { return members[member].name; }

  uint64_t bytesOfMember(size_t member) const { return members[member].bytes; }

  /// The member keeps its name, time and mode.
  llvm::Error replace(size_t member, ByteView contents, Workers &workers);
  /// The others keep their numbers.
  void remove(size_t member) { members[member].isRemoved = true; }
  llvm::Error writeTo(const TemporaryFile &output) const;

  using U16 = llvm::support::ulittle16_t;
  using U32 = llvm::support::ulittle32_t;

  /// What a member's own header and its entry in the table both say.
  struct Description {
    U16 versionNeeded, flags, method;
    U32 time, checksum, storedBytes, bytes;
    U16 nameBytes, extraBytes;
  };
  struct TableEntry {
    U32 magic;
    U16 versionMadeBy;
    Description description;
    U16 commentBytes, disk, internalAttributes;
    U32 externalAttributes, offset;
  };

private:
  struct Member {
    TableEntry entry;
    llvm::StringRef name;
    uint64_t bytes;
    uint64_t storedBytes;
    uint64_t dataOffset;
    bool isReplaced = false; ///< Its data is then in `replacements`.
    bool isRemoved = false;
  };

  ZipEdit(ByteView zip, TemporaryFile replacements)
      : zip(zip), replacements(std::move(replacements)) {}
  llvm::Error addMember(uint64_t &tableOffset);

  ByteView zip;
  std::vector<Member> members;
  TemporaryFile replacements;
  uint64_t replacementBytes = 0;
};

} // namespace kernlink::prune
