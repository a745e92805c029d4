#include "launcher/compile/options.h"

#include <cstdlib>

namespace kernlink::launcher {

void exportOptions(const Options &options) {
  const auto set = [](const char *variable, bool isGiven, const std::string &value = "1") {
    if (isGiven)
      setenv(variable, value.c_str(), /*overwrite=*/1);
  };
  set(kPrintRepairsVariable, options.printRepairs);
  set(kWarnOnlyVariable, options.warnOnly);
  set(kPointeesVariable, options.rejectsAnyPointee);
  set(kStrictVariable, options.isStrict);
  set(kNoRecordVariable, options.omitsRecord);
  set(kJobsVariable, options.jobs != 0, std::to_string(options.jobs));
  set(kCacheVariable, options.useCache);
  set(kCacheFolderVariable, !options.cacheFolder.empty(), options.cacheFolder);
  set(kCacheSizeVariable, true, std::to_string(options.cacheBytes));
}

} // namespace kernlink::launcher
