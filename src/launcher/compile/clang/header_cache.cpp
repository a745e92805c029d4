// An entry is two files. The prefix is the one that llvm::pruneCache confines itself to.
//   llvmcache-KEY             lines: fingerprint, RANDOM, inputs as JSON; then the Make rule
//   llvmcache-KEY-RANDOM.pch  the precompiled header
// The key covers the command; the fingerprint covers the files, as they are at each look-up, and
// every byte of the entry itself.
#include "launcher/compile/clang/header_cache.h"

#include "process/workspace.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/mapped_file.h"
#include "support/output_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <fcntl.h>
#include <random>
#include <sys/stat.h>

namespace kernlink::launcher {
namespace {

using std::chrono::system_clock;

std::string digestOf(llvm::StringRef text) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

/// The latest time at which the file may have changed. Its clock lags ours by up to one tick, and
/// some file systems keep only every second second.
system_clock::time_point changedBefore(const struct stat &status) {
  using namespace std::chrono;
  const nanoseconds slack = status.st_ctim.tv_nsec == 0 ? 2s : 10ms;
  return system_clock::time_point(seconds(status.st_ctim.tv_sec) +
                                  nanoseconds(status.st_ctim.tv_nsec) + slack);
}

/// Gives nothing if a path is not what it was found to be, or if a file changed after `limit`.
/// Unlike the modification time, a file's change time cannot be set back.
std::optional<std::string> fingerprint(const CachedHeader &header, system_clock::time_point limit) {
  struct stat status{};
  std::vector<int64_t> facts;
  for (const manifest::InputFile &file : header.inputs.files) {
    if (stat(file.path.c_str(), &status) != 0 || status.st_dev != file.device ||
        status.st_ino != file.inode || changedBefore(status) > limit)
      return std::nullopt;
    facts.insert(facts.end(), {status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec});
  }
  const auto exists = [&](const std::string &path) { return stat(path.c_str(), &status) == 0; };
  if (!llvm::all_of(header.inputs.folders, exists) || llvm::any_of(header.inputs.absent, exists))
    return std::nullopt;
  const auto addChecksum = [&](llvm::StringRef text) { facts.push_back(llvm::xxh3_64bits(text)); };
  addChecksum(manifest::encode(header.inputs));
  addChecksum(header.dependencies);
  if (!header.path.empty()) {
    // Clang trusts most bytes of it, so damage could be anything from a crash to wrong code.
    const auto file = llvm::expectedToOptional(MappedFile::open(header.path));
    if (!file)
      return std::nullopt;
    addChecksum((*file)->bytes().text());
  }
  return digestOf({reinterpret_cast<const char *>(facts.data()), facts.size() * sizeof(int64_t)});
}

/// Most file systems do not keep access times up to date by themselves.
void markUsed(const std::string &path) {
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
}

} // namespace

llvm::Expected<HeaderCache> HeaderCache::open(const Options &options) {
  llvm::SmallString<256> folder(options.cacheFolder);
  if (folder.empty()) {
    if (!llvm::sys::path::cache_directory(folder))
      return fail("there is no home folder for it; name one with --cache-dir");
    llvm::sys::path::append(folder, "kernlink");
  }
  std::error_code error = llvm::sys::fs::create_directories(folder);
  if (!error)
    error = llvm::sys::fs::access(folder + "/.", llvm::sys::fs::AccessMode::Write);
  if (error)
    return fail("cannot write to {0}: {1}", folder, error.message());
  return HeaderCache(folder.str().str(), options.cacheBytes);
}

bool HeaderCache::suits(const Words &job) {
  // These bring a plugin or a precompiled form of their own, or report on the preprocessor's work.
  return llvm::count(job, "-load") == 1 &&
         !hasFlag(job, {"-include-pch", "-H", "--show-includes", "-v", "-fcoverage-mapping", "-MG",
                        "-debug-info-macro", "-ivfsoverlay", "-vfsoverlay", "-remap-file",
                        "-header-include-file", "-fmodules", "-ftrigraphs"}) &&
         !hasFlagStartingWith(job, {"-save-temps", "-fmodule-file", "-verify", "-fopenmp",
                                    "-Wunused-macros", "-Weverything", "-working-directory",
                                    "--warning-suppression-mappings"});
}

std::string HeaderCache::keyFor(Words job, llvm::StringRef leadingText) {
  for (const char *output : {"-o", "-MT", "-dependency-file", "-cuid=", "-object-file-name=",
                             "-split-dwarf-file", "-split-dwarf-output"})
    replaceValue(job, output, "");
  for (const char *image : {"-fcuda-include-gpubinary", "-fembed-offload-object="})
    removeWithValue(job, image);
  llvm::SmallString<256> workingFolder;
  std::ignore = llvm::sys::fs::current_path(workingFolder);
  job.insert(job.end(), {KERNLINK_VERSION, workingFolder.c_str(), leadingText.str()});
  return digestOf(llvm::join(job, llvm::StringRef("\0", 1)));
}

std::string HeaderCache::indexPath(const std::string &key) const {
  return format("{0}/llvmcache-{1}", folder, key);
}

std::string HeaderCache::newPath(const std::string &key) const {
  std::random_device random;
  return format("{0}-{1:x-8}{2:x-8}.pch", indexPath(key), random(), random());
}

std::optional<CachedHeader> HeaderCache::find(const std::string &key) const {
  const std::string index = indexPath(key);
  const std::string text = readFileOrNothing(index);
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, '\n', /*MaxSplit=*/3);
  if (parts.size() != 4 || parts[1].contains('/'))
    return std::nullopt;
  CachedHeader header{parts[1].empty() ? "" : index + parts[1].str(), {}, parts[3].str()};
  if (llvm::errorToBool(
          manifest::decode<manifest::HeaderInputs>(parts[2]).moveInto(header.inputs)) ||
      fingerprint(header, system_clock::time_point::max()) != parts[0]) {
    process::removeOutput(header.path);
    forget(key);
    return std::nullopt;
  }
  markUsed(index);
  markUsed(header.path);
  return header;
}

bool HeaderCache::store(const std::string &key, const CachedHeader &header,
                        system_clock::time_point startTime) {
  const std::string index = indexPath(key);
  const std::optional<std::string> digest = fingerprint(header, startTime);
  if (!digest)
    return false;
  const std::string text =
      format("{0}\n{1}\n{2}\n{3}", *digest, llvm::StringRef(header.path).substr(index.size()),
             manifest::encode(header.inputs), header.dependencies);
  return !llvm::errorToBool(writeFiles({{index, text}}));
}

void HeaderCache::forget(const std::string &key) const { process::removeOutput(indexPath(key)); }

void HeaderCache::trim() const {
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = std::max<uint64_t>(maxBytes, 1); // 0 would mean no cap.
  llvm::pruneCache(folder, policy);
}

} // namespace kernlink::launcher
