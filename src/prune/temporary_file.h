// What `prune` writes before it has a right to its name. None of it outlives the process.
#pragma once

#include "packing/rope.h"
#include "support/mapped_file.h"

#include <sys/types.h>

namespace kernlink::prune {

/// While this lives, a second process waits for ours to end, and then removes whatever has a
/// `TemporaryName`. No signal handler could do that after SIGKILL. Make it before any thread.
class Janitor {
public:
  Janitor();
  Janitor(const Janitor &) = delete;
  ~Janitor();

private:
  pid_t process = -1;
};

/// A new hidden name. The file or folder that has it in the end is removed.
class TemporaryName {
public:
  explicit TemporaryName(llvm::StringRef folder);
  TemporaryName(TemporaryName &&other) noexcept : name(std::exchange(other.name, {})) {}
  ~TemporaryName();

  /// Whether a file's name is one of these, of this run or another.
  static bool isOne(llvm::StringRef fileName);

  const std::string &path() const { return name; }

private:
  std::string name;
};

/// A file with no name at all where the file system has such files, and else a temporary one.
class TemporaryFile {
public:
  /// In the folder of `destination`, or among the temporary files if that is empty.
  static llvm::Expected<TemporaryFile> create(llvm::StringRef destination = "");

  TemporaryFile(TemporaryFile &&other) noexcept
      : folder(std::move(other.folder)), file(std::exchange(other.file, -1)),
        name(std::move(other.name)) {}
  ~TemporaryFile();

  int descriptor() const { return file; }
  /// For this process, and for the standard streams of its children.
  std::string path() const;
  llvm::Error append(const packing::Rope &contents) const;
  llvm::Expected<std::unique_ptr<MappedFile>> map() const;

  /// Ends the writing, and gives a name that can be renamed.
  llvm::Expected<TemporaryName> close();

private:
  explicit TemporaryFile(std::string folder) : folder(std::move(folder)) {}
  llvm::Error cannotWrite(std::error_code error = llvm::errnoAsErrorCode()) const;

  std::string folder;
  int file = -1;
  std::optional<TemporaryName> name;
};

} // namespace kernlink::prune
