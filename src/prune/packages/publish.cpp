#include "prune/packages/publish.h"

#include "prune/packages/rights.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Path.h>

#include <fcntl.h>
#include <unistd.h>

namespace kernlink::prune {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

llvm::Error resultOf(bool succeeded) {
  return llvm::errorCodeToError(succeeded ? std::error_code() : llvm::errnoAsErrorCode());
}

llvm::Error writing(llvm::StringRef path, bool succeeded) {
  return within("cannot write " + path, resultOf(succeeded));
}

llvm::Error changedMeanwhile() {
  return fail("something else changed it while it was being read, so it was left alone");
}

bool isSameTime(const timespec &first, const timespec &second) {
  return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

bool isSameFile(const struct stat &first, const struct stat &second) {
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
         first.st_size == second.st_size && isSameTime(first.st_mtim, second.st_mtim);
}

llvm::Error renameOver(const std::string &from, const std::string &to) {
  return writing(to, rename(from.c_str(), to.c_str()) == 0);
}

llvm::Error
giveNames(TemporaryFile file, const Route &route,
          llvm::function_ref<llvm::Error(const std::string &, const std::string &)> move) {
  KL_TRY(const TemporaryName name, file.close());
  KL_CHECK(move(name.path(), route.destination));
  for (const std::string &path : route.links) {
    const TemporaryName twin(parent_path(path));
    KL_CHECK(writing(path, link(route.destination.c_str(), twin.path().c_str()) == 0));
    KL_CHECK(move(twin.path(), path));
  }
  return llvm::Error::success();
}

llvm::Error copySymbolicLink(const Route &link, const std::string &path) {
  KL_TRY(const std::string target, linkText(link.source));
  KL_CHECK(writing(link.destination, symlink(target.c_str(), path.c_str()) == 0));
  // A link grants nothing, so it may stay the user's.
  std::ignore = lchown(path.c_str(), link.status.getUser(), link.status.getGroup());
  return llvm::Error::success();
}

bool isPublic(const fs::file_status &folder) {
  const auto kListable = fs::all_read | fs::all_exe;
  return (folder.permissions() & kListable) == kListable;
}

llvm::Error copyFolderRights(const Route &folder, const std::string &path) {
  const int from = open(folder.source.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int to = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const llvm::scope_exit closeBoth([&] {
    close(from);
    close(to);
  });
  KL_CHECK(writing(folder.destination, from >= 0 && to >= 0));
  return within(folder.source, copyRights(from, to, /*isCopy=*/true));
}

} // namespace

llvm::Expected<Original> Original::open(const std::string &path) {
  Original original;
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  original.descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  KL_CHECK(resultOf(original.descriptor >= 0 && fstat(original.descriptor, &original.status) == 0));
  KL_TRY(original.file, MappedFile::map(original.descriptor));
  return original;
}

llvm::Error Original::verify() const {
  KL_CHECK(file->verify());
  struct stat now{};
  KL_CHECK(resultOf(fstat(descriptor, &now) == 0));
  // `cp -p` can bring back the time of the last write, but not that of the last change. That one
  // also moves when a package manager's cache gains or loses a link to the file.
  const bool isUntouched =
      isSameTime(status.st_ctim, now.st_ctim) || status.st_nlink != now.st_nlink;
  return isSameFile(status, now) && isUntouched ? llvm::Error::success() : changedMeanwhile();
}

bool Original::isAt(const std::string &path) const {
  struct stat found{};
  return lstat(path.c_str(), &found) == 0 && isSameFile(status, found);
}

/// Another file may arrive between a look and a rename. An exchange shows what it has displaced,
/// and can be undone.
llvm::Error Original::exchange(const std::string &output, const std::string &path) const {
  const auto swap = [&] {
    return renameat2(AT_FDCWD, output.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0;
  };
  if (!isAt(path))
    return changedMeanwhile();
  if (!swap()) // NFS has no exchange.
    return errno == ENOENT ? changedMeanwhile() : renameOver(output, path);
  if (isAt(output))
    return llvm::Error::success();
  KL_CHECK(writing(path, swap()));
  return changedMeanwhile();
}

llvm::Error Original::replaceWith(TemporaryFile output, const Route &route) const {
  KL_CHECK(within("left alone", copyRights(descriptor, output.descriptor(), /*isCopy=*/false)));
  // It takes the place of the only copy.
  KL_CHECK(writing(route.destination, fsync(output.descriptor()) == 0));
  KL_CHECK(verify());
  return giveNames(std::move(output), route, std::bind_front(&Original::exchange, this));
}

llvm::Error Original::publish(TemporaryFile output, const Route &route) const {
  KL_CHECK(copyRights(descriptor, output.descriptor(), /*isCopy=*/true));
  KL_CHECK(verify());
  return giveNames(std::move(output), route, renameOver);
}

llvm::Error Original::publishCopy(const Route &route) const {
  KL_TRY(TemporaryFile copy, TemporaryFile::create(route.destination));
  KL_CHECK(copy.append(packing::Rope(bytes())));
  const std::array times{status.st_atim, status.st_mtim};
  KL_CHECK(writing(route.destination, futimens(copy.descriptor(), times.data()) == 0));
  return publish(std::move(copy), route);
}

llvm::Expected<FolderCopies> FolderCopies::prepare(Routes &routes) {
  FolderCopies made;
  for (const Route &folder : routes.folders) {
    const std::string &path = folder.destination;
    if (folder.isNamed) {
      const bool isInside = fs::exists(path);
      made.copies.emplace(path, Copy{TemporaryName(isInside ? path : parent_path(path)), isInside});
    }
    KL_CHECK(writing(path, mkdir(made.unfinishedPath(path).c_str(), S_IRWXU) == 0));
  }
  for (Route &link : routes.symbolicLinks) {
    const std::string path = made.unfinishedPath(link.destination);
    KL_CHECK(copySymbolicLink(link, path));
    link.destination = path;
  }
  for (Route &file : routes.files) {
    file.destination = made.unfinishedPath(file.destination);
    for (std::string &path : file.links)
      path = made.unfinishedPath(path);
  }
  return made;
}

std::string FolderCopies::unfinishedPath(const std::string &destination) const {
  for (llvm::StringRef above = destination; !above.empty(); above = parent_path(above))
    if (const auto copy = copies.find(above); copy != copies.end())
      return copy->second.unfinished.path() + destination.substr(above.size());
  return destination;
}

llvm::Error FolderCopies::publish(const Routes &routes) const {
  // A folder that its owner may not write can be neither moved nor removed, so that comes last.
  std::vector<std::pair<std::string, fs::perms>> locked;
  for (const Route &folder : llvm::reverse(routes.folders)) {
    const bool exists = folder.isNamed && copies.at(folder.destination).isInside;
    const std::string path = exists ? folder.destination : unfinishedPath(folder.destination);
    // Someone else's folder, such as a volume, will do as it is for what everyone may read.
    if (fs::file_status status; exists && !fs::status(path, status) && geteuid() != 0 &&
                                status.getUser() != geteuid() && isPublic(folder.status))
      continue;
    KL_CHECK(copyFolderRights(folder, path));
    KL_TRY(const fs::perms mode, llvm::errorOrToExpected(fs::getPermissions(path)));
    if ((mode & fs::owner_all) == fs::owner_all)
      continue;
    locked.emplace_back(folder.destination, mode);
    KL_CHECK(writing(folder.destination, chmod(path.c_str(), mode | fs::owner_all) == 0));
  }
  for (const auto &[destination, copy] : copies) {
    const std::string &unfinished = copy.unfinished.path();
    if (!copy.isInside) {
      KL_CHECK(renameOver(unfinished, destination));
      continue;
    }
    // Of two runs at once, the later one must not mix its files in.
    KL_CHECK(checkIsEmpty(destination));
    KL_TRY(const std::set<std::string> names, namesIn(unfinished));
    for (const std::string &name : names)
      KL_CHECK(
          renameOver(format("{0}/{1}", unfinished, name), format("{0}/{1}", destination, name)));
    rmdir(unfinished.c_str());
  }
  for (const auto &[path, mode] : locked)
    KL_CHECK(writing(path, chmod(path.c_str(), mode) == 0));
  return llvm::Error::success();
}

} // namespace kernlink::prune
