#include "inspect/scan/kpack_shelf.h"

#include "formats/signatures.h"
#include "host/machine/host_file.h"
#include "support/limits.h"
#include "support/unread.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kernlink::scan {
namespace {

std::vector<std::string> pathsInVariable(const input::FileSystem &files, const std::string &name) {
  const std::string list = files.variable(name);
  llvm::SmallVector<llvm::StringRef> paths;
  llvm::SplitString(list, paths, ":");
  return {paths.begin(), paths.end()};
}

/// By the text alone, since the package that has the archive may lack the library's folder.
std::string fromFolder(llvm::StringRef folder, llvm::StringRef relative) {
  llvm::SmallString<256> path(relative.starts_with("/") ? "" : folder);
  llvm::sys::path::append(path, relative);
  llvm::sys::path::remove_dots(path, true);
  return path.str().str();
}

/// The paths that `pattern` may stand for, each with the processor that it names.
std::vector<std::pair<std::string, std::string>> expand(const input::FileSystem &files,
                                                        llvm::StringRef pattern) {
  if (!pattern.contains(model::KpackSearch::kTargetMark))
    return {{pattern.str(), ""}};
  const auto [before, after] = pattern.split(model::KpackSearch::kTargetMark);
  const llvm::StringRef folder = before.take_front(before.rfind('/') + 1);
  std::vector<std::pair<std::string, std::string>> paths;
  for (const std::string &name : files.list(folder.empty() ? "." : folder.str())) {
    llvm::StringRef middle = name;
    if (!middle.consume_front(before.drop_front(folder.size())) ||
        !middle.consume_back(after.split('/').first))
      continue;
    if (const std::optional<model::Target> target = model::Target::parse(middle);
        target && target->vendor == model::Vendor::Amd)
      paths.emplace_back((before + middle + after).str(), target->processor);
  }
  return paths;
}

} // namespace

bool refersToKpack(ByteView bytes) {
  const std::optional<elf::Header> header = elf::header(bytes);
  if (header ? header->e_type == llvm::ELF::ET_REL : !bytes.startsWith(kWindowsMagic))
    return false;
  const std::optional<host::HostFile> file = llvm::expectedToOptional(host::HostFile::open(bytes));
  return file && file->hasSection(kKpackSection);
}

std::vector<device::Entry> KpackShelf::Selection::imagesOf(llvm::StringRef entry) const {
  std::vector<device::Entry> images;
  std::set<model::Target> targets;
  for (const auto &[archive, processor] : archives) {
    const auto found = archive->entries.find(entry);
    if (found == archive->entries.end())
      continue;
    for (const device::Entry &image : found->second)
      if ((processor.empty() || processor == image.declared.target.processor) &&
          images.size() < kMaxImagesPerModule && targets.insert(image.declared.target).second)
        images.push_back(image);
  }
  return images;
}

const KpackShelf::Archive *KpackShelf::open(const Files &files, const std::string &path) {
  const std::optional<std::string> realPath = files->realPath(path);
  if (!realPath)
    return nullptr;
  const auto [place, isNew] = opened.try_emplace({files, *realPath});
  Archive &archive = place->second;
  if (!isNew)
    return &archive;
  const auto read = [&]() -> llvm::Error {
    KL_TRY(archive.contents, because(model::Cause::DamagedKpack, files->open(*realPath)));
    KL_TRY(archive.entries, packing::readKpackArchive(archive.contents.bytes));
    return llvm::Error::success();
  };
  if (llvm::Error error = read())
    archive.damage = unreadOf(std::move(error));
  for (const std::vector<device::Entry> &images : llvm::make_second_range(archive.entries))
    for (const device::Entry &image : images)
      archive.targets.insert(image.declared.target);
  return &archive;
}

void KpackShelf::addMatches(const Files &files, const std::string &pattern, Selection &selection) {
  for (const auto &[path, processor] : expand(*files, pattern)) {
    const Archive *archive = open(files, path);
    if (!archive || llvm::is_contained(selection.archives, std::pair(archive, processor)))
      continue;
    const std::string name = llvm::sys::path::filename(path).str();
    if (archive->damage)
      selection.unread.emplace_back(archive->damage->cause, name + ": " + archive->damage->text);
    selection.archives.emplace_back(archive, processor);
    selection.search->archives.push_back(
        {name, {archive->targets.begin(), archive->targets.end()}});
  }
}

KpackShelf::Selection KpackShelf::select(ByteView reference, const input::Path &library) {
  Selection selection;
  if (llvm::Error error = packing::readKpackReference(reference).moveInto(selection.reference))
    selection.unread.push_back(unreadOf(std::move(error)));
  else if (!library.files)
    selection.unread.emplace_back(model::Cause::ImagesInKpack);
  if (!selection.unread.empty())
    return selection;

  std::vector<std::string> &paths = selection.search->paths;
  paths = pathsInVariable(*library.files, "ROCM_KPACK_PATH");
  selection.search->isOverridden = !paths.empty();
  for (const std::string &path :
       paths.empty() ? pathsInVariable(*library.files, "ROCM_KPACK_PATH_PREFIX") : paths)
    addMatches(library.files, path, selection);
  if (selection.search->isOverridden)
    return selection;

  const std::string realPath = library.files->realPath(library.inFiles).value_or(library.inFiles);
  for (const llvm::StringRef relative : selection.reference.searchPaths) {
    paths.push_back(relative.str());
    const std::string pattern = fromFolder(llvm::sys::path::parent_path(realPath), relative);
    addMatches(library.files, pattern, selection);
    for (const Files &companion : library.companions)
      addMatches(companion, pattern, selection);
  }
  return selection;
}

bool KpackShelf::holds(const input::Path &path) const {
  return path.files &&
         opened.contains({path.files, path.files->realPath(path.inFiles).value_or("")});
}

} // namespace kernlink::scan
