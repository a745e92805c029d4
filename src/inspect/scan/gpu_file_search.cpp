#include "inspect/scan/gpu_file_search.h"

#include "formats/elf.h"
#include "support/byte_search.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace kernlink::scan {
namespace {

llvm::StringRef stringsOf(ByteView library) {
  if (const auto sections = llvm::expectedToOptional(elf::sections(library)))
    for (const elf::Section &section : *sections)
      if (section.name == ".rodata")
        return section.bytes.text();
  return "";
}

/// Debian installs releases side by side, and builds each for a folder of its own, such as
/// rocblas/2.47.0/library. Empty if the strings name none.
std::string versionedFolder(llvm::StringRef strings, llvm::StringRef stem) {
  const std::string start = format("/{0}/", stem);
  for (size_t at = 0; (at = findWord(strings, start, at)) != llvm::StringRef::npos;) {
    at += start.size();
    const llvm::StringRef version =
        strings.substr(at).take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
    if (!version.empty() && strings.substr(at + version.size()).starts_with("/library"))
      return format("{0}/{1}/library", stem, version);
  }
  return "";
}

std::string homeOf(llvm::StringRef path) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

/// A link that leads nowhere is no file.
std::set<std::string> namesInLayers(FileSystems layers, const std::string &folder) {
  std::set<std::string> names;
  for (const input::FileSystem *files : layers)
    for (const std::string &name : files->list(folder))
      if (files->realPath(format("{0}/{1}", folder, name)))
        names.insert(name);
  return names;
}

} // namespace

std::optional<model::Target> gpuInFileName(llvm::StringRef name) {
  // MIOpen lets the number of compute units follow at once: gfx90878.db is for gfx908.
  static const llvm::Regex pattern(
      "(gfx([0-9]+(-[0-9])?-generic|1[0-9][0-9][0-9a-f]|[6-9][0-9][0-9a-f]))(-(xnack[-+]))?");
  llvm::SmallVector<llvm::StringRef> match;
  if (name.count("gfx") != 1 || !pattern.match(name, &match))
    return std::nullopt;
  return model::Target::parse((match[1] + (match[5].empty() ? "" : ":") + match[5]).str());
}

std::vector<model::GpuFile> gpuFilesIn(FileSystems layers, const std::string &folder,
                                       bool isTensile) {
  std::vector<model::GpuFile> found;
  bool isOne = !isTensile;
  for (const std::string &name : namesInLayers(layers, folder)) {
    if (const auto role = rules::roleOfGpuFile(name, isTensile)) {
      found.push_back({name, gpuInFileName(name), *role});
      isOne |= rules::isTensileName(name);
    } else if (const auto gpu = gpuInFileName(name); gpu && name.starts_with("gfx")) {
      for (const std::string &inner : namesInLayers(layers, format("{0}/{1}", folder, name))) {
        if (const auto innerRole = rules::roleOfGpuFile(inner, isTensile))
          found.push_back(
              {format("{0}/{1}", name, inner), gpuInFileName(inner).value_or(*gpu), *innerRole});
        isOne |= rules::isTensileName(inner);
      }
    }
  }
  return isOne ? found : std::vector<model::GpuFile>();
}

std::optional<GpuFileSearch> GpuFileSearch::of(const input::FileSystem &files,
                                               const std::string &path, ByteView library) {
  GpuFileSearch search(rules::gpuFileHabitOf(llvm::sys::path::filename(path)));
  if (!search.habit)
    return std::nullopt;
  const rules::GpuFileHabit &habit = *search.habit;
  search.homes = {homeOf(path), homeOf(files.realPath(path).value_or(path))};
  for (const llvm::StringRef folder : llvm::split(habit.folders, ' '))
    search.folders.push_back(folder.str());
  if (!habit.isTensile)
    return search;
  const llvm::StringRef strings = stringsOf(library);
  if (std::string folder = versionedFolder(strings, habit.stem); !folder.empty())
    search.folders.push_back(std::move(folder));
  if (holdsWord(strings, habit.variable))
    search.loadsThem = true;
  else if (!habit.signOfAnyBuild.empty() && holdsWord(strings, habit.signOfAnyBuild))
    search.loadsThem = false;
  search.overridingFolder = files.variable(habit.variable.str());
  return search;
}

GpuFolder GpuFileSearch::findBeside(FileSystems layers) const {
  GpuFolder found{"", {folders.back(), habit->variable.str()}};
  // Releases differ in the others, so the usual one goes first.
  for (const std::string &folder : llvm::reverse(folders)) {
    for (const std::string &home : homes) {
      found.path = format("{0}/{1}", home, folder);
      found.set.files = gpuFilesIn(layers, found.path, habit->isTensile);
      if (!found.set.files.empty()) {
        found.set.folder = folder;
        return found;
      }
    }
  }
  return found;
}

GpuFolder GpuFileSearch::find(FileSystems layers) const {
  if (overridingFolder.empty())
    return findBeside(layers);
  return {overridingFolder,
          {overridingFolder, habit->variable.str(), true,
           gpuFilesIn(layers, overridingFolder, habit->isTensile)}};
}

} // namespace kernlink::scan
