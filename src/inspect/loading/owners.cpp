#include "inspect/loading/owners.h"

#include "inspect/input/records.h"
#include "support/error.h"

#include <llvm/Support/Path.h>

namespace kernlink::loading {

Owners::Owners(const input::Site &site, const llvm::StringSet<> &otherNames) : files(*site.files) {
  // What conda or dpkg installs often has a record of pip's too, and is one package.
  std::vector<std::string> folders = site.records;
  std::ranges::stable_sort(folders, {},
                           [](llvm::StringRef folder) { return folder.ends_with(".dist-info"); });
  for (const std::string &folder : folders) {
    input::readRecords(
        files, folder,
        [&](const model::Package &package, llvm::StringRef top, llvm::StringRef path) {
          const llvm::StringRef name = llvm::sys::path::filename(path);
          if (!name.contains(".so") && !otherNames.contains(name))
            return;
          if (packages.empty() || packages.back().key != package.key)
            packages.push_back(package);
          byPath.try_emplace(keyOf(format("{0}/{1}/{2}", folder, top, path)), &packages.back());
          byName.try_emplace(name, &packages.back());
        });
  }
}

std::string Owners::keyOf(llvm::StringRef path) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  const auto [real, isNew] = realFolders.try_emplace(folder);
  if (isNew)
    real->second = files.realPath(folder.empty() ? "." : folder.str()).value_or(folder.str());
  return format("{0}/{1}", real->second, llvm::sys::path::filename(path));
}

const model::Package *Owners::of(const std::string &path) {
  // A link for developers, such as libcublas.so, may be another package's than its file.
  const model::Package *owner =
      byPath.empty() ? nullptr : byPath.lookup(keyOf(files.realPath(path).value_or(path)));
  return owner || byPath.empty() ? owner : byPath.lookup(keyOf(path));
}

} // namespace kernlink::loading
