#include "prune/temporary_file.h"

#include "support/spool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <fcntl.h>
#include <mutex>
#include <random>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kernlink::prune {
namespace {

constexpr llvm::StringLiteral kTemporaryPrefix = ".kernlink-unfinished-";

/// Takes each temporary name, with a NUL behind it, before anything has that name.
int janitorSocket = -1;

void removeWhole(const std::string &path) {
  if (unlink(path.c_str()) != 0 && errno == EISDIR)
    std::ignore = llvm::sys::fs::remove_directories(path);
}

[[noreturn]] void cleanUpAfterParent(int socket) {
  // Signals are often sent to a whole group of processes, or to a whole job.
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    std::signal(number, SIG_IGN);
  std::string paths;
  std::array<char, 65536> buffer;
  for (ssize_t size = 0;
       (size = llvm::sys::RetryAfterSignal(-1, read, socket, buffer.data(), buffer.size())) > 0;)
    paths.append(buffer.data(), size);
  // The last one may be cut short, and would then name a folder above it.
  paths.resize(paths.rfind('\0') + 1);
  for (const llvm::StringRef path : llvm::split(paths, '\0'))
    removeWhole(path.str());
  _exit(0);
}

} // namespace

Janitor::Janitor() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return;
  process = fork();
  close(ends[process == 0 ? 0 : 1]);
  if (process == 0)
    cleanUpAfterParent(ends[1]);
  janitorSocket = ends[0];
}

Janitor::~Janitor() {
  close(std::exchange(janitorSocket, -1));
  if (process > 0)
    llvm::sys::RetryAfterSignal(-1, waitpid, process, nullptr, 0);
}

TemporaryName::TemporaryName(llvm::StringRef folder) {
  static std::mutex mutex;
  static std::random_device random;
  const std::scoped_lock lock(mutex);
  name = format("{0}/{1}{2:x-8}{3:x-8}", folder, kTemporaryPrefix, random(), random());
  send(janitorSocket, name.c_str(), name.size() + 1, MSG_NOSIGNAL);
}

TemporaryName::~TemporaryName() {
  if (!name.empty())
    removeWhole(name);
}

bool TemporaryName::isOne(llvm::StringRef fileName) {
  return fileName.starts_with(kTemporaryPrefix);
}

llvm::Expected<TemporaryFile> TemporaryFile::create(llvm::StringRef destination) {
  llvm::SmallString<256> folder = llvm::sys::path::parent_path(destination);
  if (destination.empty())
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  TemporaryFile made(folder.str().str());
  // Only through /proc can a file with no name be given one.
  static const bool hasProc = llvm::sys::fs::exists("/proc/self/fd");
  if (hasProc)
    made.file = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (made.file < 0)
    made.file =
        open(made.name.emplace(folder).path().c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  const std::error_code error = llvm::errnoAsErrorCode();
  if (made.file < 0 && destination.empty()) {
    made.name.reset();
    made.file = fileInMemory(error);
  }
  if (made.file < 0)
    return made.cannotWrite(error);
  return made;
}

TemporaryFile::~TemporaryFile() {
  if (file >= 0)
    ::close(file);
}

std::string TemporaryFile::path() const {
  return name ? name->path() : format("/proc/self/fd/{0}", file);
}

llvm::Error TemporaryFile::cannotWrite(std::error_code error) const {
  // The user knows nothing of a folder that is not finished.
  const llvm::StringRef shown = llvm::StringRef(folder).split(kTemporaryPrefix).first;
  return fail("cannot write in {0}: {1}", shown, error.message());
}

llvm::Error TemporaryFile::append(const packing::Rope &contents) const {
  constexpr size_t kBufferBytes = 65536;
  llvm::raw_fd_ostream out(file, /*shouldClose=*/false);
  out.SetBufferSize(kBufferBytes);
  llvm::consumeError(contents.forEachChunk([&](ByteView chunk) {
    out << chunk.text();
    return llvm::errorCodeToError(out.error());
  }));
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error ? cannotWrite(error) : llvm::Error::success();
}

llvm::Expected<std::unique_ptr<MappedFile>> TemporaryFile::map() const {
  return MappedFile::map(fcntl(file, F_DUPFD_CLOEXEC, 0));
}

llvm::Expected<TemporaryName> TemporaryFile::close() {
  if (!name) {
    const std::string unnamed = path();
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.emplace(folder).path().c_str(),
               AT_SYMLINK_FOLLOW) != 0)
      return cannotWrite();
  }
  // NFS may tell only now that the disk is full.
  if (::close(std::exchange(file, -1)) != 0)
    return cannotWrite();
  return std::move(*name);
}

} // namespace kernlink::prune
