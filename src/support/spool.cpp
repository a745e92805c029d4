#include "support/spool.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kernlink {
namespace {

llvm::Error cannotUnpack(int number) {
  return fail("cannot unpack it in the temporary folder: {0}", llvm::sys::StrError(number));
}

} // namespace

int fileInMemory(std::error_code error) {
  const bool hasNoFolder = error == std::errc::no_such_file_or_directory && !std::getenv("TMPDIR");
  return hasNoFolder ? memfd_create("kernlink", MFD_CLOEXEC) : -1;
}

llvm::Expected<std::unique_ptr<Spool>> Spool::create() {
  int descriptor = -1;
  llvm::SmallString<128> path;
  const std::error_code error =
      llvm::sys::fs::createTemporaryFile("kernlink", "", descriptor, path);
  if (!error)
    unlink(path.c_str());
  else
    descriptor = fileInMemory(error);
  if (descriptor < 0)
    return fail("cannot make a temporary file in {0}: {1}", llvm::sys::path::parent_path(path),
                error.message());
  return std::unique_ptr<Spool>(new Spool(descriptor));
}

Spool::~Spool() {
  if (descriptor >= 0)
    close(descriptor);
}

llvm::Error Spool::write(uint64_t offset, ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, pwrite, descriptor, bytes.data(),
                                                      bytes.size(), static_cast<off_t>(offset));
    if (count < 0)
      return cannotUnpack(errno);
    offset += count;
    bytes = bytes.from(count);
  }
  return llvm::Error::success();
}

llvm::Error
Spool::fill(uint64_t offset, uint64_t size,
            llvm::function_ref<llvm::Error(llvm::MutableArrayRef<char>)> produce) const {
  // A full disk must show now. Under a write to the mapping, it would be a signal.
  if (const int number =
          posix_fallocate(descriptor, static_cast<off_t>(offset), static_cast<off_t>(size)))
    return cannotUnpack(number);
  const uint64_t lead = offset % llvm::sys::Process::getPageSizeEstimate();
  char *memory = static_cast<char *>(mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                          descriptor, static_cast<off_t>(offset - lead)));
  if (memory == MAP_FAILED)
    return cannotUnpack(errno);
  const llvm::scope_exit unmap([&] { munmap(memory, lead + size); });
  const TrimmedPages trimmed(ByteView({memory, lead + size}));
  return produce({memory + lead, size});
}

llvm::Expected<std::unique_ptr<MappedFile>> Spool::map() {
  return MappedFile::map(std::exchange(descriptor, -1));
}

} // namespace kernlink
