#include "prune/temporary_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <atomic>
#include <csignal>
#include <unistd.h>

namespace kernlink::prune {
namespace {

/// The signal handler reads these, so they are a fixed table of atomics.
std::array<std::atomic<const char *>, 8192> temporaryPaths;

void exchangePath(const char *old, const char *path) {
  for (std::atomic<const char *> &slot : temporaryPaths)
    if (const char *expected = old; slot.compare_exchange_strong(expected, path))
      return;
}

void onEndingSignal(int number) {
  for (std::atomic<const char *> &slot : temporaryPaths)
    if (const char *path = slot.load())
      unlink(path);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

std::string folderOf(llvm::StringRef path) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

} // namespace

void TemporaryFile::removeAllOnSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    if (std::signal(number, onEndingSignal) == SIG_IGN)
      std::signal(number, SIG_IGN);
}

TemporaryFile::TemporaryFile(std::string path)
    : name(std::make_unique<const std::string>(std::move(path))) {
  exchangePath(nullptr, name->c_str());
}

TemporaryFile::~TemporaryFile() {
  if (!name)
    return;
  unlink(name->c_str());
  exchangePath(name->c_str(), nullptr);
}

llvm::Expected<TemporaryFile> TemporaryFile::beside(llvm::StringRef destination) {
  const std::string folder = folderOf(destination);
  std::string path = folder + "/.kernlink-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0)
    return fail("cannot write in {0}: {1}", folder, llvm::errnoAsErrorCode().message());
  TemporaryFile file(std::move(path));
  close(descriptor);
  return file;
}

llvm::Expected<TemporaryFile> TemporaryFile::create() {
  llvm::SmallString<256> folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  return beside((folder + "/file").str());
}

llvm::Error TemporaryFile::append(const packing::Rope &contents) const {
  constexpr size_t kBufferBytes = 65536;
  std::error_code error;
  llvm::raw_fd_ostream out(path(), error, llvm::sys::fs::CD_OpenExisting, llvm::sys::fs::FA_Write,
                           llvm::sys::fs::OF_Append);
  if (!error) {
    out.SetBufferSize(kBufferBytes);
    llvm::consumeError(contents.forEachChunk([&](ByteView chunk) {
      out << chunk.text();
      return llvm::errorCodeToError(out.error());
    }));
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error)
    return fail("cannot write in {0}: {1}", folderOf(path()), error.message());
  return llvm::Error::success();
}

llvm::Error TemporaryFile::linkTo(const std::string &existing) const {
  unlink(path().c_str());
  return llvm::errorCodeToError(llvm::sys::fs::create_hard_link(existing, path()));
}

llvm::Error TemporaryFile::renameTo(const std::string &destination) {
  KL_CHECK(within("cannot write " + destination,
                  llvm::errorCodeToError(llvm::sys::fs::rename(path(), destination))));
  exchangePath(name->c_str(), nullptr);
  name.reset();
  return llvm::Error::success();
}

} // namespace kernlink::prune
