#include "inspect/gpus/driver_names.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {
namespace {

using model::Vendor;

llvm::Expected<Driver> driverOfCudaVersion(llvm::StringRef text, uint32_t major, uint32_t minor) {
  minor = minor == Driver::kAny ? 0 : minor;
  if (major > 99 || minor > 9 || !isCudaRelease(major * 10 + minor))
    return fail("--driver '{0}' is no CUDA release from 10.0 on", text);
  Driver driver = driverOfCuda(major * 10 + minor);
  if (driver.alias.empty())
    driver.version = {driver.version[0], Driver::kAny, Driver::kAny};
  else
    driver.alias = format("for CUDA {0}.{1}", major, minor);
  return driver;
}

/// Branch 540 is Jetson's own, and JetPack 6.1 and later bring CUDA 12.6 with 540.4.
llvm::Expected<Driver> nvidiaDriver(const std::array<uint32_t, 3> &version) {
  const Driver driver{Vendor::Nvidia, version};
  if (version[0] != 540 || version[1] == Driver::kAny || version[1] < 4)
    return driver;
  KL_TRY(const Driver level, driverOfCudaVersion("12.6", 12, 6));
  return withCudaLevel({Vendor::Nvidia, version, format("540.{0}", version[1])}, level, "12.6");
}

/// `nvidia-smi --query-gpu=driver_version` prints a line for each GPU, perhaps under a heading.
llvm::StringRef withoutRepeats(llvm::StringRef text) {
  text = text.trim();
  if (text.starts_with("driver_version"))
    text = text.split('\n').second;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words);
  return !words.empty() && llvm::all_equal(words) ? words[0] : text;
}

} // namespace

Driver withCudaLevel(const Driver &driver, const Driver &level, llvm::StringRef cudaVersion) {
  if (level.version[0] <= driver.version[0])
    return driver;
  return {level.vendor, level.version, format("for CUDA {1} ({0})", driver.name(), cudaVersion)};
}

llvm::Expected<Driver> parseDriver(llvm::StringRef text, std::optional<Vendor> likelyVendor) {
  const std::string lower = withoutRepeats(text).lower();
  const llvm::StringRef words = llvm::StringRef(lower).take_until(llvm::isDigit);
  llvm::StringRef rest = llvm::StringRef(lower).drop_front(words.size());
  std::array<uint32_t, 3> version{Driver::kAny, Driver::kAny, Driver::kAny};
  for (size_t part = 0; part < version.size() && (part == 0 || rest.consume_front(".")); ++part)
    if (rest.consumeInteger(10, version[part]) && !rest.consume_front("x"))
      version[0] = Driver::kAny;
  llvm::SmallVector<llvm::StringRef> labels;
  llvm::SplitString(words, labels, " \t-_:=");
  const auto isLabel = [](llvm::StringRef word) {
    return llvm::is_contained(
        {"r", "v", "nvidia", "driver", "version", "cuda", "cu", "rocm", "hip"}, word);
  };
  // A distribution's package adds its own suffix: 6.2.4-139.
  if (version[0] == Driver::kAny || !(rest.empty() || rest.starts_with("-")) ||
      !llvm::all_of(labels, isLabel))
    return fail("--driver '{0}' is not a driver (535, 535.104.05), a CUDA version (12.2) or a ROCm "
                "version (rocm6.2)",
                text);

  if (words.contains("rocm") || words.contains("hip"))
    return Driver{Vendor::Amd, version};
  if (version[0] >= 1000 && version[1] == Driver::kAny) // As cudaDriverGetVersion gives it.
    return driverOfCudaVersion(text, version[0] / 1000, version[0] % 1000 / 10);
  if (words.contains("cu") && version[0] >= 100 && version[1] == Driver::kAny) // cu124
    return driverOfCudaVersion(text, version[0] / 10, version[0] % 10);
  if (words.contains("cu"))
    return driverOfCudaVersion(text, version[0], version[1]);
  if (version[0] >= 300)
    return nvidiaDriver(version);
  if (version[0] < 8 || (version[0] < 11 && likelyVendor == Vendor::Amd))
    return Driver{Vendor::Amd, version};
  if (version[0] < 11 && !likelyVendor)
    return fail("--driver '{0}' could be CUDA or ROCm; write cuda{0} or rocm{0}", text);
  return driverOfCudaVersion(text, version[0], version[1]);
}

} // namespace kernlink::gpus
