#include "prune/elf/static_archive.h"

#include "formats/signatures.h"

#include <llvm/Object/Archive.h>

#include <set>

namespace kernlink::prune {
namespace {

using llvm::object::Archive;
using MemberHeader = llvm::object::UnixArMemHdrType;

uint64_t bigEndian(llvm::StringRef bytes) {
  uint64_t value = 0;
  for (const uint8_t byte : bytes.bytes())
    value = value << 8 | byte;
  return value;
}

} // namespace

llvm::Expected<StaticArchive> StaticArchive::open(ByteView bytes) {
  KL_TRY(const auto parsed, within("damaged archive", Archive::create({bytes.text(), ""})));
  StaticArchive archive{bytes};
  std::set<uint64_t> headers;
  const auto add = [&](const Archive::Child &child) -> llvm::Error {
    KL_TRY(const llvm::StringRef name, child.getName());
    KL_TRY(const llvm::StringRef contents, child.getBuffer());
    KL_CHECK(bytes.slice(contents.data() - bytes.data(), contents.size()).takeError());
    archive.members.push_back({name.empty() ? "?" : name.str(), ByteView(contents)});
    headers.insert(contents.data() - bytes.data() - sizeof(MemberHeader));
    return llvm::Error::success();
  };
  llvm::Error iteration = llvm::Error::success();
  for (const Archive::Child &child : parsed->children(iteration))
    if (llvm::Error error = add(child))
      return within("damaged archive", llvm::joinErrors(std::move(error), std::move(iteration)));
  KL_CHECK(within("damaged archive", std::move(iteration)));

  // An archive of Windows objects is only read.
  const auto isElf = [](const Member &member) { return member.bytes.startsWith(kElfMagic); };
  if (parsed->kind() == Archive::K_COFF && llvm::none_of(archive.members, isElf))
    return archive;
  if (parsed->kind() != Archive::K_GNU && parsed->kind() != Archive::K_GNU64)
    return fail("prune rewrites only archives in the GNU format");
  const llvm::StringRef table = parsed->getSymbolTable();
  const uint64_t step = archive.indexEntryBytes = parsed->kind() == Archive::K_GNU64 ? 8 : 4;
  const uint64_t count = bigEndian(table.take_front(step));
  archive.index = ByteView(table.substr(step, llvm::SaturatingMultiply(count, step)));
  for (uint64_t entry = 0; entry < count; ++entry)
    if (!archive.index.holds(entry * step, step) ||
        !headers.contains(bigEndian(archive.index.text().substr(entry * step, step))))
      return fail("damaged archive: symbol {0} of its index leads to no member", entry);
  return archive;
}

llvm::Expected<Rope> StaticArchive::with(const std::map<uint64_t, Rope> &replacements) const {
  Splice splice(bytes);
  std::map<uint64_t, uint64_t> newHeaders;
  for (const Member &member : members) {
    const uint64_t offset = member.bytes.data() - bytes.data();
    const uint64_t header = offset - sizeof(MemberHeader);
    newHeaders[header] = splice.shifted(header);
    const auto replacement = replacements.find(offset);
    if (replacement == replacements.end())
      continue;
    Rope contents = replacement->second;
    splice.replace(header + offsetof(MemberHeader, Size), sizeof MemberHeader::Size,
                   Rope(format("{0,-10}", contents.size())));
    // Members start at even offsets.
    if (contents.size() % 2 != 0)
      contents += Rope(std::string("\n"));
    splice.replace(offset, std::min(llvm::alignTo(member.bytes.size(), 2), bytes.size() - offset),
                   contents);
  }
  std::string newIndex;
  for (uint64_t at = 0; at < index.size(); at += indexEntryBytes) {
    const uint64_t offset = newHeaders[bigEndian(index.text().substr(at, indexEntryBytes))];
    if (!llvm::isUIntN(8 * indexEntryBytes, offset))
      return fail("it would outgrow the 4 GiB that its index can describe");
    newIndex += bytesOf(llvm::byteswap(offset)).substr(8 - indexEntryBytes);
  }
  if (!index.empty())
    splice.replace(index.data() - bytes.data(), index.size(), Rope(std::move(newIndex)));
  return splice.finish();
}

} // namespace kernlink::prune
