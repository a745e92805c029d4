#include "prune/elf/contents.h"

#include "formats/coff.h"
#include "formats/signatures.h"
#include "inspect/scan/foreign.h"
#include "inspect/scan/scan.h"

#include <llvm/Object/Archive.h>

namespace kernlink::prune {
namespace {

bool isElf(ByteView start) { return start.startsWith(kLittleElf64Magic); }

} // namespace

bool Contents::isCandidate(ByteView start) {
  return isElf(start) || start.startsWith(llvm::object::ArchiveMagic) || packing::identify(start) ||
         coff::isWindowsFile(start);
}

llvm::Expected<Contents> Contents::open(llvm::StringRef path, ByteView bytes, const Job &job,
                                        Workers &workers) {
  Contents contents;
  contents.file.path = path.str();
  std::vector<StaticArchive::Member> members{{"", bytes}};
  if (bytes.startsWith(llvm::object::ArchiveMagic)) {
    KL_TRY(contents.archive, StaticArchive::open(bytes));
    members = contents.archive->members;
    std::erase_if(members, [](const auto &member) {
      return !isElf(member.bytes) && !coff::isWindowsFile(member.bytes);
    });
  }
  std::erase_if(members, [](const auto &member) {
    return coff::isWindowsFile(member.bytes) && !scan::mentionsGpuCode(member.bytes);
  });
  const scan::Options options{.readsImages = false,
                              .threads = members.size() == 1 ? job.threads : 1};
  std::vector<model::File> scanned(members.size());
  KL_CHECK(workers.forEach(members.size(), [&](size_t index) -> llvm::Error {
    const auto &[name, memberBytes] = members[index];
    const model::File &file = scanned[index] =
        scan::scanBytes(memberBytes, options, *contents.names);
    const std::vector<model::Finding> unread = rules::unreadParts(file);
    const auto damage = llvm::find_if_not(unread, std::mem_fn(&model::Finding::isOpaqueImage));
    if (damage == unread.end())
      return llvm::Error::success();
    return fail("{0}{1}", name.empty() ? "" : name + ": ", damage->message);
  }));
  for (auto [member, file] : llvm::zip(members, scanned)) {
    for (model::Binary &binary : file.binaries) {
      binary.member = member.name;
      contents.file.binaries.push_back(std::move(binary));
      contents.bytes.push_back(member.bytes);
    }
  }
  return contents;
}

std::vector<Contents::Place> Contents::modules() {
  std::vector<Place> places;
  for (auto [index, binary] : llvm::enumerate(file.binaries))
    for (model::Module &module : binary.modules)
      places.push_back({index, &module});
  return places;
}

} // namespace kernlink::prune
