// Link records, and the comparison of what they hold.
#include "fuzz.h"
#include "record/conflicts.h"
#include "record/encoding.h"
#include "record/note.h"

namespace kernlink::fuzz {

/// The input is an ELF file, or the body of one record, which no checksum then protects.
void recordTarget(ByteView bytes) {
  llvm::consumeError(record::readRecords(bytes).takeError());
  const auto decoded = llvm::expectedToOptional(record::decodeBody(bytes.text()));
  if (!decoded)
    return;
  for (const record::Entry &first : llvm::ArrayRef(decoded->entries).take_front(8))
    for (const record::Entry &second : llvm::ArrayRef(decoded->entries).take_front(8))
      record::conflictBetween({0, &*decoded, &first}, {0, &*decoded, &second});

  const std::string encoded = llvm::cantFail(record::encode(*decoded));
  uint64_t bytesLeft = UINT32_MAX;
  const record::Records both{
      {*decoded, llvm::cantFail(record::decode(ByteView(encoded), bytesLeft))}};
  require(llvm::cantFail(record::encode(both.all.back())) == encoded);
  record::findConflicts(record::Part{&both}, [](size_t, size_t) { return true; });
  record::conflictsOfOwnCopies(both);
}

} // namespace kernlink::fuzz
