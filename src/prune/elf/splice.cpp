#include "prune/elf/splice.h"

namespace kernlink::prune {

void Splice::replace(uint64_t offset, uint64_t size, Rope contents) {
  if (size == 0)
    return;
  if (contents.size() != size)
    shifts[offset + size] = static_cast<int64_t>(contents.size() - size);
  edits.insert_or_assign(offset, Edit{size, std::move(contents)});
}

llvm::Expected<Rope> Splice::take(uint64_t offset, uint64_t size) {
  KL_CHECK(original.slice(offset, size).takeError());
  const uint64_t end = offset + size;
  Rope result;
  uint64_t at = offset;
  for (auto edit = edits.lower_bound(offset); edit != edits.end() && edit->first < end;
       edit = edits.erase(edit)) {
    if (edit->first < at || edit->second.size > end - edit->first)
      return fail("two of its parts overlap at offset {0:x}", edit->first);
    result += Rope(ByteView(original.text().slice(at, edit->first)));
    result += edit->second.contents;
    at = edit->first + edit->second.size;
  }
  return result += Rope(ByteView(original.text().slice(at, end)));
}

uint64_t Splice::shifted(uint64_t offset) const {
  uint64_t result = offset;
  for (auto shift = shifts.begin(); shift != shifts.end() && shift->first <= offset; ++shift)
    result += shift->second;
  return result;
}

} // namespace kernlink::prune
