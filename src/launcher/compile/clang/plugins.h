// A plugin loads only into the Clang whose headers it was compiled with. There are two kinds:
//   kernlink-plugin-19.1.so    from kernlink's own build, for any build of that release of LLVM
//   kernlink-plugin-HASH.so    from --build-plugin, for the one compiler with that version line
#pragma once

#include "support/arguments.h"

#include <llvm/Support/Error.h>

namespace kernlink::launcher {

inline constexpr unsigned kOldestClang = 17;

/// Where the plugin for the LLVM that kernlink was built with should be.
std::string pluginPath();

/// The plugin for the compiler whose first line of --version is `versionLine`.
llvm::Expected<std::string> findPlugin(const std::string &compiler, llvm::StringRef versionLine);

/// The sorted file names of all that there are.
std::vector<std::string> installedPlugins();

std::string adviceToBuildPlugin(const std::string &compiler);

/// Where --build-plugin may put the plugin for that compiler, the better place first.
std::vector<std::string> placesForPlugin(llvm::StringRef versionLine);

} // namespace kernlink::launcher
