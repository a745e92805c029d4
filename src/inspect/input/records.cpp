//   NAME-VERSION.dist-info/RECORD   lines of PATH,HASH,SIZE, from the folder above; PATH may be
//   quoted conda-meta/*.json               {name, version, files: [PATH, …]}, from the folder above
//   var/lib/dpkg/info/NAME.list     a line for each path, from the top. NAME may end in
//   :ARCHITECTURE. var/lib/dpkg/status             a paragraph for each package, with Package: and
//   Version:
#include "inspect/input/records.h"

#include "formats/json.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

namespace kernlink::input {
namespace {

constexpr llvm::StringLiteral kDpkgFolder = "var/lib/dpkg/info";

Contents contentsOrNothing(const FileSystem &files, const std::string &path) {
  return llvm::expectedToOptional(files.open(path)).value_or(Contents());
}

llvm::StringMap<std::string> dpkgVersions(const Contents &status) {
  llvm::StringMap<std::string> versions;
  llvm::StringRef package;
  for (llvm::StringRef line : llvm::split(status.bytes.text(), '\n')) {
    if (line.consume_front("Package:"))
      package = line.trim();
    else if (line.consume_front("Version:"))
      versions[package] = line.trim().str();
  }
  return versions;
}

} // namespace

bool isRecordFolder(llvm::StringRef path) {
  return path.ends_with(".dist-info") || llvm::sys::path::filename(path) == "conda-meta" ||
         path.ends_with(kDpkgFolder);
}

bool mattersToLoading(llvm::StringRef path) {
  return path.ends_with(".dist-info/RECORD") || path.contains("ld.so.conf") ||
         path.ends_with("dpkg/status") || (path.contains(kDpkgFolder) && path.ends_with(".list")) ||
         path.ends_with(".so") || llvm::sys::path::filename(path).contains(".so.");
}

void readRecords(
    const FileSystem &files, const std::string &folder,
    llvm::function_ref<void(const model::Package &, llvm::StringRef top, llvm::StringRef path)>
        visit) {
  if (llvm::StringRef name = llvm::sys::path::filename(folder); name.consume_back(".dist-info")) {
    const model::Package package{folder, name.split('-').first.str(), name.split('-').second.str()};
    const Contents record = contentsOrNothing(files, folder + "/RECORD");
    for (const llvm::StringRef line : llvm::split(record.bytes.text(), '\n'))
      visit(package, "..", line.rsplit(',').first.rsplit(',').first.trim("\"\r"));
    return;
  }
  const llvm::StringMap<std::string> versions =
      dpkgVersions(contentsOrNothing(files, folder + "/../status"));
  for (const std::string &file : files.list(folder)) {
    const std::string path = format("{0}/{1}", folder, file);
    if (llvm::StringRef name = file; name.consume_back(".list")) {
      name = name.split(':').first;
      const model::Package package{path, name.str(), versions.lookup(name)};
      const Contents record = contentsOrNothing(files, path);
      for (const llvm::StringRef line : llvm::split(record.bytes.text(), '\n'))
        visit(package, "../../../..", line);
    } else if (name.ends_with(".json")) {
      const llvm::json::Value record =
          llvm::expectedToOptional(parseJson(contentsOrNothing(files, path).bytes.text()))
              .value_or(nullptr);
      const model::Package package{path, textOf(field(record, "name")).str(),
                                   textOf(field(record, "version")).str()};
      for (const llvm::json::Value &listed : itemsOf(field(record, "files")))
        visit(package, "..", textOf(listed));
    }
  }
}

} // namespace kernlink::input
