#pragma once

#include <cstdint>
#include <string>

namespace kernlink::launcher {

struct Options {
  /// The command is no compile, but names a Clang to build the plugin for.
  bool buildsPlugin = false;
  bool printRepairs = false;
  bool warnOnly = false;
  bool rejectsAnyPointee = false;
  /// What is not verified is an error.
  bool isStrict = false;
  bool omitsRecord = false;
  /// The most passes to run at once; 0 for as many as there are cores.
  unsigned jobs = 0;
  bool useCache = false;
  /// Empty for the user's cache folder.
  std::string cacheFolder = {};
  uint64_t cacheBytes = uint64_t{4} << 30;
};

// The environment variables that stand for the options.
inline constexpr const char *kPrintRepairsVariable = "KERNLINK_PRINT_REPAIRS";
inline constexpr const char *kWarnOnlyVariable = "KERNLINK_WARN_ONLY";
inline constexpr const char *kPointeesVariable = "KERNLINK_POINTEES";
inline constexpr const char *kStrictVariable = "KERNLINK_STRICT";
inline constexpr const char *kNoRecordVariable = "KERNLINK_NO_RECORD";
inline constexpr const char *kJobsVariable = "KERNLINK_JOBS";
inline constexpr const char *kCacheVariable = "KERNLINK_CACHE";
inline constexpr const char *kCacheFolderVariable = "KERNLINK_CACHE_DIR";
inline constexpr const char *kCacheSizeVariable = "KERNLINK_CACHE_SIZE";

/// Sets those variables, for a launcher that a wrapper or a cache will start.
void exportOptions(const Options &options);

} // namespace kernlink::launcher
