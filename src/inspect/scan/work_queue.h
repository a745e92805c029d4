#pragma once

#include "model/progress.h"

#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <vector>

#include <pthread.h>

namespace kernlink::scan {

/// Runs the tasks of one file at a time. LLVM's pool would abort if a thread cannot start.
class WorkQueue {
public:
  WorkQueue(unsigned threads, model::ProgressListener onProgress)
      : threads(threads), onProgress(std::move(onProgress)) {}
  WorkQueue(const WorkQueue &) = delete;
  ~WorkQueue();

  /// A small file's tasks run at once on the calling thread: starting others would take longer.
  void beginFile(llvm::StringRef name, uint64_t bytes);
  /// May be called from a task.
  void add(std::function<void()> task);
  /// Runs `work` here, and on each worker that is free before that returns. May be called from a
  /// task.
  void share(llvm::function_ref<void()> work);
  void wait();

private:
  void startWorkers();
  void work();
  void run(const std::function<void()> &task);

  unsigned threads;
  model::ProgressListener onProgress;
  std::vector<pthread_t> workers;
  bool isParallel = false;

  std::mutex mutex;
  std::condition_variable hasTask;
  std::condition_variable isIdle;
  std::deque<std::function<void()>> tasks;
  size_t unfinished = 0;
  bool isClosing = false;

  std::string fileName;
  std::atomic<uint64_t> added = 0;
  std::atomic<uint64_t> done = 0;
};

} // namespace kernlink::scan
