#include "process/supervisor.h"

#include "process/signals.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kernlink::process {
namespace {

constexpr auto kTimeToCleanUp = std::chrono::seconds(2);

std::string takeContents(int file) {
  if (file < 0)
    return {};
  llvm::SmallVector<char> contents;
  lseek(file, 0, SEEK_SET);
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(file, contents));
  close(file);
  return {contents.begin(), contents.end()};
}

[[noreturn]] void becomeChild(const Command &command, int out, int err, pid_t parent,
                              const sigset_t &mask) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  // Outside the terminal's process group, these would stop the child for ever.
  signal(SIGTTIN, SIG_IGN);
  signal(SIGTTOU, SIG_IGN);
  if (command.isCaptured) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
  }
  for (const std::string &setting : command.environment)
    putenv(const_cast<char *>(setting.c_str()));
  if (!command.folder.empty() && chdir(command.folder.c_str()) != 0)
    _exit(1);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  _exit(execute(command.words));
}

} // namespace

Supervisor::Supervisor() {
  signal(SIGCHLD, SIG_DFL); // If it were ignored, children would leave no status.
  sigset_t held;
  sigemptyset(&held);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN)
      sigaddset(&held, number);
  }
  sigprocmask(SIG_BLOCK, &held, &originalMask);
  signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
}

Supervisor::~Supervisor() {
  stop(llvm::to_vector(llvm::make_first_range(children)));
  if (interruption()) {
    signal(interruptedBy, SIG_DFL);
    raise(interruptedBy);
  }
  close(signals);
  sigprocmask(SIG_SETMASK, &originalMask, nullptr);
}

llvm::Expected<pid_t> Supervisor::start(const Command &command) {
  Child child;
  if (command.isCaptured)
    child = {memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)};
  const bool isReady = signals >= 0 && (!command.isCaptured || (child.out >= 0 && child.err >= 0));
  const pid_t parent = getpid();
  const pid_t pid = isReady ? fork() : -1;
  if (pid < 0)
    return fail("cannot start {0}: {1}", command.words.front(), llvm::sys::StrError());
  if (pid == 0)
    becomeChild(command, child.out, child.err, parent, originalMask);
  setpgid(pid, pid); // The child does it too; either of us may come first.
  children[pid] = child;
  return pid;
}

std::optional<Outcome> Supervisor::reap(pid_t pid, int flags) {
  int status = 0;
  if (waitpid(pid, &status, flags) != pid)
    return std::nullopt;
  const Child child = children.extract(pid).mapped();
  const bool wasKilled = WIFSIGNALED(status);
  return Outcome{wasKilled ? 128 + WTERMSIG(status) : WEXITSTATUS(status), wasKilled,
                 takeContents(child.out), takeContents(child.err)};
}

int Supervisor::interruption() {
  signalfd_siginfo received{};
  while (read(signals, &received, sizeof received) == sizeof received)
    if (received.ssi_signo != SIGCHLD)
      interruptedBy = received.ssi_signo;
  return interruptedBy;
}

void Supervisor::sleep(std::optional<Clock::time_point> deadline, int alsoReadable) {
  using std::chrono::milliseconds;
  const int64_t timeout =
      deadline
          ? std::clamp<int64_t>(std::chrono::ceil<milliseconds>(*deadline - Clock::now()).count(),
                                0, INT32_MAX)
          : -1;
  pollfd watched[] = {{signals, POLLIN, 0}, {alsoReadable, POLLIN, 0}};
  poll(watched, std::size(watched), timeout);
}

std::optional<std::pair<pid_t, Outcome>> Supervisor::wait(std::optional<Clock::time_point> deadline,
                                                          int alsoReadable) {
  for (bool hasSlept = false; !interruption(); hasSlept = true) {
    for (const pid_t pid : llvm::make_first_range(children))
      if (std::optional<Outcome> outcome = reap(pid, WNOHANG))
        return std::pair(pid, std::move(*outcome));
    if ((hasSlept && alsoReadable >= 0) || (deadline && Clock::now() >= *deadline))
      break;
    sleep(deadline, alsoReadable);
  }
  return std::nullopt;
}

llvm::Expected<Outcome> Supervisor::run(const Command &command) {
  KL_TRY(const pid_t pid, start(command));
  if (auto ended = wait(std::nullopt))
    return std::move(ended->second);
  stop(pid);
  return Outcome{128 + interruptedBy, true};
}

void Supervisor::stop(llvm::ArrayRef<pid_t> victims) {
  // Their own children become ours, so that we can wait until none of them writes any more.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const pid_t pid : victims)
    kill(-pid, SIGTERM);
  const Clock::time_point deadline = Clock::now() + kTimeToCleanUp;
  for (const pid_t pid : victims) {
    // Not reaped yet, so that its group's number cannot pass to a stranger.
    const auto hasEnded = [&] {
      interruption();
      siginfo_t info{};
      return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
    };
    while (!hasEnded() && Clock::now() < deadline)
      sleep(deadline, -1);
    kill(-pid, SIGKILL);
    reap(pid, 0);
    while (waitpid(-pid, nullptr, 0) > 0) {
    }
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

int execute(const Words &words) {
  std::vector<char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(const_cast<char *>(word.c_str()));
  pointers.push_back(nullptr);
  releaseWriteSignals();
  execvp(pointers.front(), pointers.data());
  const int cause = errno;
  printError(format("cannot run {0}: {1}", words.front(), llvm::sys::StrError(cause)));
  return cause == ENOENT ? 127 : 126;
}

} // namespace kernlink::process
