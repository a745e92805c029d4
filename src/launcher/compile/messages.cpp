#include "launcher/compile/messages.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace kernlink::launcher {

std::string describeFailure(const std::string &compiler, const Job &job,
                            const process::Outcome &outcome) {
  if (job.words.size() > 1 && job.words[1].starts_with("-cc1") && outcome.status == 1)
    return "";
  const llvm::StringRef program = llvm::sys::path::filename(job.words.front());
  llvm::StringRef tool = job.isClang() ? "clang frontend" : program;
  if (program == "lld" && hasFlag(job.words, {"elf64_amdgpu"}))
    tool = "amdgcn-link";
  else if (program == "ld" || program.starts_with("ld.") || program.ends_with("-ld") ||
           program == "clang-linker-wrapper")
    tool = "linker";
  return format("{0}: error: {1} command failed {2} (use -v to see invocation)\n",
                llvm::sys::path::filename(compiler), tool,
                outcome.wasKilled ? format("due to signal {0}", outcome.status - 128)
                                  : format("with exit code {0}", outcome.status));
}

void reportUnverified(llvm::StringRef work, llvm::StringRef reason, bool isError) {
  llvm::errs() << format("kernlink-cc: {0}: this {1} is not verified: {2}\n",
                         isError ? "error" : "warning", work, printable(reason));
}

} // namespace kernlink::launcher
