#include "launcher/compile/programs.h"

#include "formats/signatures.h"
#include "launcher/compile/gpu_sources.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace kernlink::launcher {
namespace {

bool isBinary(const char *path) {
  char magic[4] = {};
  return llvm::sys::fs::is_regular_file(path) && std::ifstream(path).read(magic, sizeof magic) &&
         llvm::StringRef(magic, sizeof magic) == kElfMagic;
}

} // namespace

std::string locate(const std::string &word) {
  if (word.empty())
    return word;
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(word);
  if (!found)
    return word;
  llvm::SmallString<256> path(*found);
  std::ignore = llvm::sys::fs::make_absolute(path);
  return path.str().str();
}

Program identify(const std::string &word) {
  llvm::SmallString<256> real;
  if (llvm::sys::fs::real_path(locate(word), real) || !isBinary(real.c_str()))
    return Program::Other;
  return programNamed(real.c_str(), word.c_str());
}

bool isArchiver(const std::string &word) {
  return nameMatches(word.c_str(), "?(*-)ar?(-+([0-9.]))");
}

bool mayGenerateGpuCode(const Words &command) {
  const char *word = command.front().c_str();
  Program program = identify(word);
  if (program == Program::Ccache || program == Program::Sccache) {
    if (nameMatches(word, "?(s)ccache"))
      return command.size() > 1 && mayGenerateGpuCode({command.begin() + 1, command.end()});
    program = programNamed(word, word); // A link that stands in for the compiler of its name.
  }
  // An -x may also come from Clang's configuration file, or from nvcc's environment.
  if (program == Program::Clang && !hasFlagStartingWith(command, {"--config"}))
    return !gpuSources(command).empty();
  if (program == Program::Clang || program == Program::Nvcc)
    return !allSources(command).empty();
  // A shell may be given a whole command as one word.
  return program != Program::Gcc && (!allSources(command).empty() || hasFlag(command, {"-c"}));
}

} // namespace kernlink::launcher
