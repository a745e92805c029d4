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
  constexpr std::chrono::milliseconds kPause(10);
  constexpr uint64_t kStepBytes = 8 * kMiB;
  const uint64_t lead =
      reinterpret_cast<uintptr_t>(output.data()) % llvm::sys::Process::getPageSizeEstimate();
  char *const start = output.data() - lead;
  const uint64_t size = lead + output.size();
  const auto isOver = [&](std::chrono::milliseconds pause) {
    std::unique_lock lock(mutex);
    return wake.wait_for(lock, pause, [&] { return isDone; });
  };
  for (uint64_t prepared = 0; !isOver(prepared < size ? decltype(kPause)() : kPause);) {
#ifdef MADV_POPULATE_READ
    // The first touch of the file's pages would cost the writer up to a third of its time.
    madvise(start + prepared, std::min(size - prepared, kStepBytes), MADV_POPULATE_READ);
#endif
    prepared = std::min(size, prepared + kStepBytes);
    releasePages(input);
    madvise(start, size, MADV_DONTNEED);
  }
}

} // namespace kernlink
