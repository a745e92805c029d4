// For a compile that runs as it is: finds what it wrote, and holds that to `kernlink check`.
#pragma once

#include "launcher/compile/options.h"
#include "process/supervisor.h"

namespace kernlink::launcher {

/// Runs the command on our own standard streams, and gives its exit status.
llvm::Expected<int> runInView(process::Command command, process::Supervisor &supervisor);

class OutputWatch {
public:
  /// Before the command runs, so that a file which it does not write is left alone.
  explicit OutputWatch(const Words &command);

  /// The files that it has written since.
  std::vector<std::string> written() const;

  /// After it succeeded. Gives the exit status, and removes a faulty output. If there is GPU code,
  /// says that it is not verified, unless `reason` is empty.
  llvm::Expected<int> check(std::string reason, const Options &options,
                            process::Supervisor &supervisor) const;

private:
  Words words;
  /// Each path that may be written, and the stamp of what is there now.
  std::map<std::string, std::string> stamps;
};

} // namespace kernlink::launcher
