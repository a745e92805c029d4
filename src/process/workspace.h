// Where kernlink's own files are: those installed with it, and the temporary ones of one run.
#pragma once

#include "process/supervisor.h"

namespace kernlink::process {

/// `relative`, taken from the folder that this executable really is in.
std::string besideExecutable(llvm::StringRef relative);

/// Removes a compiler's output, unless it is a device such as /dev/null.
void removeOutput(const std::string &path);

/// A private temporary folder, removed with all that it holds.
class Scratch {
public:
  static llvm::Expected<Scratch> create();
  Scratch(Scratch &&other) noexcept : folder(std::exchange(other.folder, "")), count(other.count) {}
  ~Scratch();

  const std::string &path() const { return folder; }
  bool holds(llvm::StringRef file) const { return file.starts_with(folder + "/"); }
  /// A path in the folder that was not given out before.
  std::string newPath(llvm::StringRef suffix);
  /// A command whose temporary files go here, so that stopping it leaves none behind.
  Command command(Words words) const;
  /// For work that went wrong and printed `output`: fails if the folder had run out of room.
  llvm::Error checkRoom(llvm::StringRef output) const;

private:
  explicit Scratch(std::string folder) : folder(std::move(folder)) {}
  bool namesLostFile(llvm::StringRef output) const;

  std::string folder;
  unsigned count = 0;
};

} // namespace kernlink::process
