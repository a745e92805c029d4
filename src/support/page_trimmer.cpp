#include "support/page_trimmer.h"

#include "support/limits.h"

#include <llvm/Support/Process.h>

#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kernlink {
namespace {

constexpr uint64_t kResidentFileBytes = 64 * kMiB;

struct Trimmer {
  std::mutex mutex;
  std::map<const char *, uint64_t> mappings;
  uint64_t mappedBytes = 0;
  bool isRunning = false;
};

/// Never destroyed, since its thread may outlive `main`.
Trimmer &trimmer() {
  static Trimmer &only = *new Trimmer;
  return only;
}

/// The third number of statm counts the resident pages that belong to files.
bool isTooMuchResident() {
  static const int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  uint64_t pages = 0;
  return pread(statm, text.data(), text.size() - 1, 0) <= 0 ||
         llvm::StringRef(text.data())
             .split(' ')
             .second.split(' ')
             .second.consumeInteger(10, pages) ||
         pages * llvm::sys::Process::getPageSizeEstimate() > kResidentFileBytes;
}

void *trimWhileNeeded(void * /*argument*/) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (Trimmer &state = trimmer();;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    trimPagesIfNeeded();
    const std::scoped_lock lock(state.mutex);
    state.isRunning = state.mappedBytes > kResidentFileBytes;
    if (!state.isRunning)
      return nullptr;
  }
}

} // namespace

void trimPagesIfNeeded() {
  Trimmer &state = trimmer();
  const std::scoped_lock lock(state.mutex);
  if (state.mappedBytes > kResidentFileBytes && isTooMuchResident())
    for (const auto &[start, size] : state.mappings)
      madvise(const_cast<char *>(start), size, MADV_DONTNEED);
}

TrimmedPages::TrimmedPages(ByteView mapping) : mapping(mapping) {
  Trimmer &state = trimmer();
  const std::scoped_lock lock(state.mutex);
  state.mappings[mapping.data()] = mapping.size();
  state.mappedBytes += mapping.size();
  if (pthread_t thread{}; state.mappedBytes > kResidentFileBytes && !state.isRunning)
    state.isRunning = pthread_create(&thread, nullptr, trimWhileNeeded, nullptr) == 0 &&
                      pthread_detach(thread) == 0;
}

TrimmedPages::~TrimmedPages() {
  Trimmer &state = trimmer();
  const std::scoped_lock lock(state.mutex);
  state.mappings.erase(mapping.data());
  state.mappedBytes -= mapping.size();
}

} // namespace kernlink
