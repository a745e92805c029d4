#pragma once

#include "support/byte_view.h"

#include <llvm/ADT/ArrayRef.h>

#include <condition_variable>
#include <mutex>

#include <pthread.h>

namespace kernlink {

/// While it lives, keeps giving back the pages of mapped files, for a library call that goes
/// through gigabytes without returning. The bytes stay in the files, and can still be used.
/// It also has the system make the pages of `output` ahead of the call.
class PageTrimmer {
public:
  /// `output` must lie in a shared mapping of a file.
  PageTrimmer(ByteView input, llvm::MutableArrayRef<char> output);
  PageTrimmer(const PageTrimmer &) = delete;
  ~PageTrimmer();

private:
  void trim();

  ByteView input;
  llvm::MutableArrayRef<char> output;
  std::mutex mutex;
  std::condition_variable wake;
  bool isDone = false;
  pthread_t thread{};
  bool hasThread;
};

} // namespace kernlink
