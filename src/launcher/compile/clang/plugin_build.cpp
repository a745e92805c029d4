#include "launcher/compile/clang/plugin_build.h"

#include "launcher/compile/clang/pass.h"
#include "launcher/compile/clang/plugins.h"
#include "launcher/compile/output_watch.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kernlink::launcher {
namespace {

struct Compiler {
  /// The binary itself, behind any wrapper.
  std::string path;
  std::string versionLine;

  llvm::StringRef version() const {
    return llvm::StringRef(versionLine).split("clang version ").second.split(' ').first;
  }
};

class PluginBuild {
public:
  PluginBuild(process::Supervisor &supervisor, process::Scratch &scratch)
      : supervisor(supervisor), scratch(scratch), built(scratch.newPath(".so")) {}

  llvm::Error run(const Words &command) {
    KL_CHECK(findCompiler(command.front()));
    const Words flags(command.begin() + 1, command.end());
    KL_TRY(const std::string headers, findHeaders(flags));
    llvm::errs() << "kernlink-cc: building the plugin for " << printable(clang.versionLine) << '\n';
    KL_CHECK(compile(headers, flags));
    KL_CHECK(tryOut());
    return install();
  }

private:
  llvm::Error findCompiler(const std::string &word) {
    KL_TRY(
        const process::Outcome listing,
        supervisor.run(scratch.command({word, "-###", "-fsyntax-only", "-x", "c++", "/dev/null"})));
    if (listing.status == 126 || listing.status == 127)
      return fail("cannot run {0}", word);
    for (llvm::StringRef line : llvm::split(listing.err, '\n')) {
      if (clang.versionLine.empty() && line.contains("clang version "))
        clang.versionLine = line;
      if (line.consume_front(" \"") && line.contains("\" \"-cc1\""))
        clang.path = line.split("\" \"-cc1\"").first;
    }
    if (clang.versionLine.empty() || clang.path.empty())
      return fail("{0} is not Clang, and only Clang needs a plugin", word);
    unsigned major = 0;
    if (clang.version().split('.').first.getAsInteger(10, major) || major < kOldestClang)
      return fail("{0} is Clang {1}, and the plugin needs {2} or later", word, clang.version(),
                  kOldestClang);
    return llvm::Error::success();
  }

  /// Those of another version would give a plugin that loads and then misreads memory.
  llvm::Expected<std::string> findHeaders(const Words &flags) const {
    llvm::SmallString<256> binary;
    std::ignore = llvm::sys::fs::real_path(clang.path, binary);
    const std::string own =
        format("{0}/include", llvm::sys::path::parent_path(llvm::sys::path::parent_path(binary)));
    std::vector<std::string> folders;
    for (const auto [index, flag] : llvm::enumerate(flags))
      if (flag.starts_with("-I"))
        folders.push_back(flag == "-I" && index + 1 < flags.size() ? flags[index + 1]
                                                                   : flag.substr(2));
    folders.push_back(own);
    for (const std::string &folder : folders) {
      const std::string text = readFileOrNothing(folder + "/clang/Basic/Version.inc");
      const llvm::StringRef version =
          llvm::StringRef(text).split("CLANG_VERSION_STRING \"").second.split('"').first;
      if (version == clang.version())
        return folder;
      if (!text.empty())
        return fail("the headers in {0} are those of Clang {1}, not {2}", folder, version,
                    clang.version());
    }
    return fail("Clang's headers are not in {0}; install them (ROCm: rocm-llvm-dev; Debian: "
                "libclang-N-dev and llvm-N-dev; conda-forge: clangdev), or add -I FOLDER",
                own);
  }

  /// As one file, since nearly all the time goes to Clang's headers.
  llvm::Expected<std::string> joinSources() {
    std::string text;
    for (const char *part : {"manifest", "plugin"}) {
      const std::string folder = format("{0}/launcher/{1}", sources, part);
      std::error_code error;
      for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
           entry.increment(error))
        if (const llvm::StringRef name = llvm::sys::path::filename(entry->path());
            name.ends_with(".cpp"))
          text += format("#include \"launcher/{0}/{1}\"\n", part, name);
      if (error)
        return fail("cannot read the plugin's sources in {0}: {1}", folder, error.message());
    }
    std::string path = scratch.newPath(".cpp");
    KL_CHECK(writeFiles({{path, text}}));
    return path;
  }

  llvm::Error compile(const std::string &headers, const Words &flags) {
    KL_TRY(const std::string source, joinSources());
    Words words = {clang.path,     "--driver-mode=g++",
                   "-std=c++20",   "-O1",
                   "-w",           "-fPIC",
                   "-shared",      "-fno-exceptions",
                   "-fno-rtti",    "-fvisibility-inlines-hidden",
                   "-Wl,-z,now",   "-I" + sources,
                   "-I" + headers, source,
                   "-o",           built};
    // Some of Clang's classes have more members in a build with assertions.
    if (!llvm::StringRef(readFileOrNothing(headers + "/llvm/Config/abi-breaking.h"))
             .contains("#define LLVM_ENABLE_ABI_BREAKING_CHECKS 1"))
      words.emplace_back("-DNDEBUG");
    llvm::append_range(words, flags);
    KL_TRY(const int status, runInView(scratch.command(words), supervisor));
    if (status != 0)
      return fail("the plugin does not compile with {0}", clang.path);
    return llvm::Error::success();
  }

  llvm::Error tryOut() {
    const std::string source = scratch.newPath(".hip");
    KL_CHECK(writeFiles({{source, "__attribute__((global)) void kernel(int) {}\n"}}));
    Pass pass({{clang.path, "-cc1", "-triple", "amdgcn-amd-amdhsa", "-fcuda-is-device",
                "-emit-llvm-only", "-x", "hip", "-load", built, source}},
              {}, scratch, nullptr);
    KL_TRY(process::Outcome outcome, supervisor.run(*pass.next(nullptr)));
    pass.next(&outcome);
    if (outcome.status != 0 || !pass.answer || pass.answer->entities.size() != 1)
      return fail("the plugin does not work in {0}, which may have been built without plugins: {1}",
                  clang.path, llvm::StringRef(outcome.err).split('\n').first);
    return llvm::Error::success();
  }

  llvm::Error install() const {
    KL_TRY(const std::string library, readFile(built));
    std::vector<std::string> causes;
    for (const std::string &place : placesForPlugin(clang.versionLine)) {
      std::ignore = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(place));
      llvm::Error error = writeFiles({{place, library}});
      if (!error)
        return print(format("kernlink-cc: installed {0}\n", printable(place)));
      causes.push_back(llvm::toString(std::move(error)));
    }
    return fail("{0}", llvm::join(causes, "; "));
  }

  process::Supervisor &supervisor;
  process::Scratch &scratch;
  const std::string sources = process::besideExecutable("../lib/kernlink/src");
  const std::string built;
  Compiler clang;
};

} // namespace

llvm::Error buildPlugin(const Words &command) {
  process::Supervisor supervisor;
  KL_TRY(process::Scratch scratch, process::Scratch::create());
  return PluginBuild(supervisor, scratch).run(command);
}

} // namespace kernlink::launcher
