#include "inspect/scan/work_queue.h"

#include "support/limits.h"
#include "support/page_trimmer.h"

#include <llvm/Support/Threading.h>

#include <malloc.h>
#include <shared_mutex>
#include <sys/resource.h>

namespace kernlink::scan {
namespace {

/// Under `ulimit -v`, threads must leave room for the files. Each takes addresses for its stack,
/// its part of the heap and its buffer.
unsigned threadsThatFit() {
  constexpr uint64_t kBytesPerThread = 256 * kMiB;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return UINT32_MAX;
  return std::min<uint64_t>(limit.rlim_cur / 2 / kBytesPerThread, UINT32_MAX);
}

/// Each thread has its own heap, so what one has freed is of no use to the others.
void releaseFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

} // namespace

WorkQueue::~WorkQueue() {
  {
    const std::scoped_lock lock(mutex);
    isClosing = true;
  }
  hasTask.notify_all();
  for (const pthread_t worker : workers)
    pthread_join(worker, nullptr);
  releaseFreedMemory();
}

void WorkQueue::beginFile(llvm::StringRef name, uint64_t bytes) {
  fileName = name.str();
  added = done = 0;
  const bool isWorthThreads = threads != 1 && bytes > kMiB;
  if (isWorthThreads && workers.empty())
    startWorkers();
  isParallel = isWorthThreads && !workers.empty();
  if (isParallel)
    releaseFreedMemory();
  if (onProgress)
    onProgress(fileName, 0, 0);
}

void WorkQueue::startWorkers() {
#ifdef M_TOP_PAD
  mallopt(M_TOP_PAD, 4 * kMiB); // A thread's heap would grow by a system call for every page.
#endif
  const auto start = [](void *queue) -> void * {
    static_cast<WorkQueue *>(queue)->work();
    return nullptr;
  };
  const unsigned wanted =
      std::min(llvm::hardware_concurrency(threads).compute_thread_count(), threadsThatFit());
  for (pthread_t worker{};
       workers.size() < wanted && pthread_create(&worker, nullptr, start, this) == 0;)
    workers.push_back(worker);
}

void WorkQueue::add(std::function<void()> task) {
  trimPagesIfNeeded();
  ++added;
  if (!isParallel)
    return run(task);
  const std::scoped_lock lock(mutex);
  tasks.push_back(std::move(task));
  ++unfinished;
  hasTask.notify_one();
}

void WorkQueue::share(llvm::function_ref<void()> work) {
  struct Offer {
    std::shared_mutex running;
    bool isOpen = true;
  };
  const auto offer = std::make_shared<Offer>();
  for (size_t helper = 1; isParallel && helper < workers.size(); ++helper)
    add([offer, work] {
      if (const std::shared_lock lock(offer->running); offer->isOpen)
        work();
    });
  work();
  const std::scoped_lock lock(offer->running);
  offer->isOpen = false;
}

void WorkQueue::wait() {
  std::unique_lock lock(mutex);
  isIdle.wait(lock, [&] { return unfinished == 0; });
}

void WorkQueue::work() {
  std::unique_lock lock(mutex);
  for (;;) {
    hasTask.wait(lock, [&] { return !tasks.empty() || isClosing; });
    if (tasks.empty())
      return;
    const std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    lock.unlock();
    run(task);
    lock.lock();
    if (--unfinished == 0)
      isIdle.notify_all();
  }
}

void WorkQueue::run(const std::function<void()> &task) {
  task();
  ++done;
  if (onProgress)
    onProgress(fileName, done, added);
}

} // namespace kernlink::scan
