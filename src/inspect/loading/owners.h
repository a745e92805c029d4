#pragma once

#include "inspect/input/input.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <deque>

namespace kernlink::loading {

/// Which package has recorded a file of a site.
class Owners {
public:
  /// It knows the libraries, and the files with one of `otherNames`.
  Owners(const input::Site &site, const llvm::StringSet<> &otherNames);

  /// Each is null if there is none.
  const model::Package *of(const std::string &path);
  const model::Package *listing(llvm::StringRef fileName) const { return byName.lookup(fileName); }

private:
  /// The path with no link before its last part.
  std::string keyOf(llvm::StringRef path);

  const input::FileSystem &files;
  std::deque<model::Package> packages;
  llvm::StringMap<const model::Package *> byPath;
  llvm::StringMap<const model::Package *> byName;
  llvm::StringMap<std::string> realFolders;
};

} // namespace kernlink::loading
