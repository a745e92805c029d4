#include "prune/packages/publish.h"

#include <llvm/ADT/ScopeExit.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kernlink::prune {
namespace {

namespace fs = llvm::sys::fs;

llvm::Error writing(const std::string &path, std::error_code error) {
  return within("cannot write " + path, llvm::errorCodeToError(error));
}

std::error_code resultOf(bool succeeded) {
  return succeeded ? std::error_code() : llvm::errnoAsErrorCode();
}

enum class Kind : uint8_t { Output, Replacement, Copy };

std::error_code settle(const std::string &path, const fs::file_status &input, Kind kind) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0)
    return llvm::errnoAsErrorCode();
  const llvm::scope_exit closeIt([&] { close(descriptor); });
  mode_t mode = input.permissions();
  // Under another owner, these bits would give away other rights.
  if (fchown(descriptor, input.getUser(), input.getGroup()) != 0)
    mode &= ~(S_ISUID | S_ISGID);
  if (fchmod(descriptor, mode) != 0)
    return llvm::errnoAsErrorCode();
  if (kind == Kind::Copy)
    return fs::setLastAccessAndModificationTime(descriptor, input.getLastModificationTime());
  return resultOf(kind == Kind::Output || fsync(descriptor) == 0);
}

llvm::Error giveNames(TemporaryFile file, const Route &route, Kind kind) {
  KL_CHECK(writing(route.destination, settle(file.path(), route.status, kind)));
  KL_CHECK(file.renameTo(route.destination));
  for (const std::string &path : route.links) {
    KL_TRY(TemporaryFile link, TemporaryFile::beside(path));
    KL_CHECK(within("cannot write " + path, link.linkTo(route.destination)));
    KL_CHECK(link.renameTo(path));
  }
  return llvm::Error::success();
}

llvm::Error copySymbolicLink(const Route &link) {
  std::string target(PATH_MAX, '\0');
  const ssize_t size = readlink(link.source.c_str(), target.data(), target.size());
  KL_CHECK(within(link.source, llvm::errorCodeToError(resultOf(size >= 0))));
  target.resize(size);
  return writing(link.destination,
                 resultOf(symlink(target.c_str(), link.destination.c_str()) == 0));
}

} // namespace

llvm::Error prepareFolders(const Routes &routes) {
  const auto create = [](const std::string &folder) {
    return writing(folder, fs::create_directories(folder, /*IgnoreExisting=*/true, fs::all_all));
  };
  if (!routes.outputFolder.empty())
    KL_CHECK(create(routes.outputFolder));
  for (const Route &folder : routes.folders)
    KL_CHECK(create(folder.destination));
  for (const Route &link : routes.symbolicLinks)
    KL_CHECK(copySymbolicLink(link));
  return llvm::Error::success();
}

llvm::Error finishFolders(const Routes &routes) {
  for (const Route &folder : llvm::reverse(routes.folders))
    KL_CHECK(writing(folder.destination,
                     fs::setPermissions(folder.destination, folder.status.permissions())));
  return llvm::Error::success();
}

llvm::Error publish(TemporaryFile file, const Route &route, bool replacesInput) {
  return giveNames(std::move(file), route, replacesInput ? Kind::Replacement : Kind::Output);
}

llvm::Error publishCopy(const MappedFile &input, const Route &route) {
  KL_TRY(TemporaryFile file, TemporaryFile::beside(route.destination));
  KL_CHECK(file.append(packing::Rope(input.bytes())));
  KL_CHECK(input.verify());
  return giveNames(std::move(file), route, Kind::Copy);
}

} // namespace kernlink::prune
