#pragma once

#include <string>

namespace kernlink::model {

/// What is installed, or is to be, as one.
struct Package {
  std::string key = {}; ///< Its file or record, as shown. Empty for a file that is in none.
  std::string name = {};
  std::string version = {};
  bool isInstalled = false; ///< So it is other people's.

  std::string title() const { return version.empty() ? name : name + " " + version; }
};

/// The names of one input file.
struct FilePath {
  std::string path = {};         ///< As shown: "dist/a.whl(a/_ops.so)".
  std::string relativePath = {}; ///< Within the folder or package that was named: "a/_ops.so".
  std::string diskPath = {};     ///< The file itself, or the outermost package: "dist/a.whl".
  std::string linkTarget = {};   ///< If it was reached through a link, its own file name.
  bool isNamed = false;          ///< By the user, and not found in a folder or package.
  std::string image = {};        ///< The container image that it is in: "app.tar[linux/arm64]".
  std::string platform = {};     ///< That image's, if it has others beside it: "linux/arm64".
  Package package = {};
};

} // namespace kernlink::model
