#include "launcher/compile/clang/plugins.h"

#include "process/workspace.h"
#include "support/error.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace kernlink::launcher {
namespace {

/// The installation's own, and then the user's.
std::vector<std::string> pluginFolders() {
  std::vector<std::string> folders = {process::besideExecutable("../lib/kernlink")};
  llvm::SmallString<256> home;
  if (const char *data = getenv("XDG_DATA_HOME"); data && *data == '/')
    folders.push_back(format("{0}/kernlink", data));
  else if (llvm::sys::path::home_directory(home))
    folders.push_back(format("{0}/.local/share/kernlink", home));
  return folders;
}

std::string pluginIn(llvm::StringRef folder, llvm::StringRef key) {
  return format("{0}/kernlink-plugin-{1}.so", folder, key);
}

/// As in "19.1". Empty for a snapshot or a vendor's fork, whose classes may differ from those of
/// the release with the same number.
std::string releaseOf(llvm::StringRef versionLine) {
  const llvm::Regex form(
      "^(Debian |Ubuntu |Homebrew )?clang version ([0-9]+\\.[0-9]+)\\.([0-9]+)( |$)");
  llvm::SmallVector<llvm::StringRef> groups;
  if (!form.match(versionLine, &groups) || (groups[2].ends_with(".0") && groups[3] == "0"))
    return "";
  return groups[2].str();
}

} // namespace

std::string pluginPath() {
  return pluginIn(pluginFolders().front(),
                  format("{0}.{1}", LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR));
}

std::vector<std::string> placesForPlugin(llvm::StringRef versionLine) {
  const uint64_t hash = llvm::xxh3_64bits(format("{0} {1}", KERNLINK_VERSION, versionLine));
  std::vector<std::string> places = pluginFolders();
  for (std::string &place : places)
    place = pluginIn(place, format("{0:x-16}", hash));
  return places;
}

llvm::Expected<std::string> findPlugin(const std::string &compiler, llvm::StringRef versionLine) {
  std::vector<std::string> places = placesForPlugin(versionLine);
  if (const std::string release = releaseOf(versionLine); !release.empty())
    places.push_back(pluginIn(pluginFolders().front(), release));
  for (const std::string &place : places)
    if (llvm::sys::fs::exists(place))
      return place;
  unsigned major = 0;
  versionLine.split("clang version ").second.split('.').first.getAsInteger(10, major);
  return fail("there is no plugin for {0}; {1}", versionLine.split(" (").first,
              major < kOldestClang ? format("it needs Clang {0} or later", kOldestClang)
                                   : adviceToBuildPlugin(compiler));
}

std::vector<std::string> installedPlugins() {
  std::vector<std::string> names;
  for (const std::string &folder : pluginFolders()) {
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
      if (llvm::StringRef(entry->path()).ends_with(".so"))
        names.push_back(llvm::sys::path::filename(entry->path()).str());
  }
  llvm::sort(names);
  return names;
}

std::string adviceToBuildPlugin(const std::string &compiler) {
  return format("build one with `{0}`", shellLine({"kernlink-cc", "--build-plugin", compiler}));
}

} // namespace kernlink::launcher
