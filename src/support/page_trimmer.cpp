#include "support/page_trimmer.h"

#include "support/limits.h"
#include "support/mapped_file.h"

#include <llvm/Support/Process.h>

#include <sys/mman.h>

namespace kernlink {

PageTrimmer::PageTrimmer(ByteView input, llvm::MutableArrayRef<char> output)
    : input(input), output(output) {
  const auto start = [](void *trimmer) -> void * {
    static_cast<PageTrimmer *>(trimmer)->trim();
    return nullptr;
  };
  hasThread = output.size() > 16 * kMiB && pthread_create(&thread, nullptr, start, this) == 0;
}

PageTrimmer::~PageTrimmer() {
  {
    const std::scoped_lock lock(mutex);
    isDone = true;
  }
  wake.notify_one();
  if (hasThread)
    pthread_join(thread, nullptr);
}

void PageTrimmer::trim() {
  using namespace std::chrono_literals;
  const uint64_t lead =
      reinterpret_cast<uintptr_t>(output.data()) % llvm::sys::Process::getPageSizeEstimate();
  char *const start = output.data() - lead;
  const uint64_t size = lead + output.size();
  const auto isOver = [&](std::chrono::milliseconds pause) {
    std::unique_lock lock(mutex);
    return wake.wait_for(lock, pause, [&] { return isDone; });
  };
  const auto giveBack = [&] {
    releasePages(input);
    madvise(start, size, MADV_DONTNEED);
  };
#ifdef MADV_POPULATE_READ
  // The first touch of the file's pages would cost the writer up to a third of its time.
  constexpr uint64_t kStepBytes = 8 * kMiB;
  for (uint64_t at = 0; at < size && !isOver(0ms); at += kStepBytes) {
    madvise(start + at, std::min(size - at, kStepBytes), MADV_POPULATE_READ);
    giveBack();
  }
#endif
  while (!isOver(10ms))
    giveBack();
}

} // namespace kernlink
