#include "support/mapped_file.h"

#include <llvm/Support/Process.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kernlink {
namespace {

/// The signal handler reads these, so they are a fixed table of atomics.
struct Mapping {
  std::atomic<bool> taken = false;
  std::atomic<const char *> begin = nullptr;
  std::atomic<uint64_t> size = 0;
  std::atomic<bool> faulted = false;
};
std::array<Mapping, 256> mappings;
uint64_t pageBytes = 0;

Mapping *mappingAt(const void *address) {
  for (Mapping &mapping : mappings)
    if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(mapping.begin.load()) <
        mapping.size)
      return &mapping;
  return nullptr;
}

void onBusError(int signal, siginfo_t *info, void * /*context*/) {
  if (Mapping *mapping = mappingAt(info->si_addr)) {
    mapping->faulted = true;
    const uint64_t offset = (static_cast<char *>(info->si_addr) - mapping->begin) & -pageBytes;
    if (mmap(const_cast<char *>(mapping->begin + offset), mapping->size - offset, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
      return;
  }
  std::signal(signal, SIG_DFL);
}

llvm::Error lastSystemError() { return llvm::errorCodeToError(llvm::errnoAsErrorCode()); }

} // namespace

void MappedFile::surviveShrinking() {
  pageBytes = llvm::sys::Process::getPageSizeEstimate();
  struct sigaction action{};
  action.sa_sigaction = onBusError;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

llvm::Expected<std::unique_ptr<MappedFile>> MappedFile::open(const std::string &path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return lastSystemError();
  return map(descriptor);
}

llvm::Expected<std::unique_ptr<MappedFile>> MappedFile::map(int descriptor) {
  std::unique_ptr<MappedFile> file(new MappedFile(descriptor));
  struct stat status{};
  if (fstat(descriptor, &status) != 0)
    return lastSystemError();
  if (!S_ISREG(status.st_mode))
    return fail("not a regular file");
  if (status.st_size == 0)
    return file;
  auto *const free = std::ranges::find_if(
      mappings, [](Mapping &mapping) { return !mapping.taken.exchange(true); });
  if (free == mappings.end())
    return fail("too many files are open at once");
  file->slot = static_cast<int>(free - mappings.begin());
  void *address = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED)
    return lastSystemError();
  file->contents =
      ByteView({static_cast<const char *>(address), static_cast<size_t>(status.st_size)});
  file->trimmed.emplace(file->contents);
  free->faulted = false;
  free->begin = file->contents.data();
  free->size = file->contents.size();
  return file;
}

MappedFile::~MappedFile() {
  trimmed.reset();
  if (slot >= 0) {
    mappings[slot].size = 0;
    mappings[slot].taken = false;
  }
  if (!contents.empty())
    munmap(const_cast<char *>(contents.data()), contents.size());
  close(descriptor);
}

llvm::Error MappedFile::verify() const {
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && static_cast<uint64_t>(status.st_size) < contents.size())
    return fail("the file shrank while it was being read");
  if (slot >= 0 && mappings[slot].faulted)
    return fail("the file shrank, or its disk failed, while it was being read");
  return llvm::Error::success();
}

} // namespace kernlink
