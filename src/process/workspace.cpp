#include "process/workspace.h"

#include "support/error.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

namespace kernlink::process {

namespace fs = llvm::sys::fs;

std::string besideExecutable(llvm::StringRef relative) {
  llvm::SmallString<256> path(fs::getMainExecutable(nullptr, nullptr));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, relative);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

void removeOutput(const std::string &path) {
  if (path != "-" && !path.starts_with("/dev/") && fs::is_regular_file(path))
    std::ignore = fs::remove(path);
}

llvm::Expected<Scratch> Scratch::create() {
  llvm::SmallString<128> folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  llvm::sys::path::append(folder, "kernlink-XXXXXX");
  std::ignore = fs::make_absolute(folder);
  std::string path = folder.str().str();
  if (!mkdtemp(path.data()))
    return fail("cannot make a temporary folder in {0}: {1}", llvm::sys::path::parent_path(folder),
                llvm::errnoAsErrorCode().message());
  return Scratch(std::move(path));
}

Scratch::~Scratch() {
  // LLVM's removal refuses sockets and pipes, which a stopped child can leave.
  std::error_code ignored;
  if (!folder.empty())
    std::filesystem::remove_all(folder, ignored);
}

std::string Scratch::newPath(llvm::StringRef suffix) {
  return format("{0}/{1}{2}", folder, ++count, suffix);
}

bool Scratch::namesLostFile(llvm::StringRef output) const {
  const std::string start = folder + "/";
  for (size_t at = output.find(start); at != output.npos; at = output.find(start, at + 1))
    if (!fs::exists(output.slice(at, output.find_first_of(" \n:,'\"(", at + start.size()))))
      return true;
  return false;
}

llvm::Error Scratch::checkRoom(llvm::StringRef output) const {
  // A compiler that cannot write a file removes it, and so frees some room again. It names that
  // file, but not always the cause: GCC's preprocessor may say "Invalid argument".
  constexpr uint64_t kNextToNothing = 256 << 10;
  constexpr uint64_t kLargeIntermediateFile = 256 << 20;
  const llvm::ErrorOr<fs::space_info> space = fs::disk_space(folder);
  const uint64_t left = space ? space->available : UINT64_MAX;
  const bool saysSo =
      output.contains(llvm::sys::StrError(ENOSPC)) || output.contains(llvm::sys::StrError(EDQUOT));
  if (left < kNextToNothing || (saysSo && output.contains(folder)) ||
      (left < kLargeIntermediateFile && (saysSo || namesLostFile(output))))
    return fail("the temporary folder {0} is full; make room there, or set TMPDIR to another",
                llvm::sys::path::parent_path(folder));
  return llvm::Error::success();
}

Command Scratch::command(Words words) const {
  Command result{std::move(words), {"TMPDIR=" + folder}};
  // Huge pages spare a compiler many of its page faults.
  if (!getenv("GLIBC_TUNABLES"))
    result.environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
  return result;
}

} // namespace kernlink::process
