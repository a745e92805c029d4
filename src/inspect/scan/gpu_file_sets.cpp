// rocBLAS has TensileLibrary_gfx906.co beside TensileLibrary_gfx90a.co, and loads only the one for
// the GPU at hand. Judged by itself, each would fail on every other GPU. So they leave the list of
// files, and the library keeps their names for the rule missing-gpu-files.
#include "inspect/scan/gpu_file_sets.h"

#include "inspect/gpus/gpu_table.h"
#include "inspect/scan/tensile_index.h"
#include "packing/image_set.h"

#include <llvm/Support/Path.h>

namespace kernlink::scan {
namespace {

std::vector<model::Target> targetsIfReadWhole(const model::File &file) {
  std::vector<model::Target> targets;
  for (const model::Binary &binary : file.binaries) {
    for (const model::Module &module : binary.modules) {
      for (const model::Image &image : module.images) {
        if (image.unread || !binary.unchecked.empty())
          return {};
        targets.push_back(image.target);
      }
    }
  }
  return targets;
}

/// A file with no images of its own is tried on no GPU, so it gets an empty one for each of the
/// set.
void attach(model::GpuFiles set, model::File &file) {
  std::set<model::Target> gpus;
  for (const model::GpuFile &member : set.files)
    if (member.gpu)
      gpus.insert(*member.gpu);
  if (file.binaries.empty())
    file.binaries.emplace_back();
  if (std::vector<model::Module> &modules = file.binaries[0].modules; modules.empty())
    for (const model::Target &gpu : gpus)
      modules.push_back({.images = {{.kind = model::ImageKind::CodeObject, .target = gpu}}});
  file.gpuFiles = std::make_shared<model::GpuFiles>(std::move(set));
}

void addAbsentFiles(GpuFolder &folder, FileSystems layers) {
  std::vector<model::GpuFile> absent;
  for (const model::GpuFile &member : folder.set.files)
    for (const input::FileSystem *files : layers)
      if (const auto real = member.role == model::GpuFile::Index
                                ? files->realPath(format("{0}/{1}", folder.path, member.name))
                                : std::nullopt)
        if (const auto index = llvm::expectedToOptional(files->open(*real)))
          llvm::append_range(absent, absentFilesOf(index->bytes, member.gpu, folder.set));
  llvm::append_range(folder.set.files, absent);
}

/// "a.whl(lib/library)" for "a.whl(lib/library/x.co)" and "/x.co".
std::string withoutEnding(llvm::StringRef path, llvm::StringRef ending) {
  const auto [before, after] = path.rsplit(ending);
  return before == path ? "." : (before + after).str();
}

} // namespace

bool GpuFileSets::wants(llvm::StringRef path) {
  return rules::isTensileName(llvm::sys::path::filename(path));
}

void GpuFileSets::add(const model::File &file, const input::Path &path, ByteView bytes) {
  if (!path.files)
    return;
  if (std::optional<GpuFileSearch> search = GpuFileSearch::of(*path.files, path.inFiles, bytes)) {
    if (search->habit->isTensile && search->loadsThem != false && file.error.empty())
      libraries.push_back({file, path, std::move(*search), !file.binaries.empty()});
    return;
  }
  if (path.isNamed || !packing::identify(bytes) ||
      rules::roleOfGpuFile(llvm::sys::path::filename(path.inFiles), true) != model::GpuFile::Code)
    return;
  codeFiles.try_emplace({path.files.get(), path.files->realPath(path.inFiles).value_or("")},
                        CodeFile{file, path, targetsIfReadWhole(file)});
  if (path.files != input::disk() && path.image.empty() &&
      !llvm::is_contained(packages, path.files.get()))
    packages.push_back(path.files.get());
}

void GpuFileSets::claim(GpuFolder &folder, FileSystems layers) {
  for (model::GpuFile &member : folder.set.files) {
    for (const input::FileSystem *files : layers) {
      const auto real = files->realPath(format("{0}/{1}", folder.path, member.name));
      if (!real || member.role != model::GpuFile::Code)
        continue;
      const auto read = codeFiles.find({files, *real});
      if (read == codeFiles.end()) {
        const auto contents = llvm::expectedToOptional(files->open(*real));
        if (!contents || !packing::identify(contents->bytes))
          member.role = model::GpuFile::BrokenCode;
      } else if (const CodeFile &code = read->second; !code.targets.empty()) {
        claimed.insert(code.name.path);
        if (member.gpu && llvm::all_of(code.targets, [&](const model::Target &target) {
              return target.processor != member.gpu->processor &&
                     !llvm::is_contained(gpus::genericMembers(target.processor),
                                         member.gpu->processor);
            }))
          member.role = model::GpuFile::BrokenCode;
      }
    }
  }
}

void GpuFileSets::addOrphans(std::vector<model::File> &files) {
  std::set<std::pair<const input::FileSystem *, std::string>> tried;
  for (const auto &[key, code] : codeFiles) {
    const auto [above, name] = llvm::StringRef(code.path.inFiles).rsplit('/');
    if (claimed.contains(code.name.path) || code.targets.empty() || !rules::isTensileName(name))
      continue;
    const llvm::StringRef parent = llvm::sys::path::filename(above);
    const std::string ending = parent.starts_with("gfx") && gpuInFileName(parent)
                                   ? format("/{0}/{1}", parent, name)
                                   : format("/{0}", name);
    GpuFolder folder{withoutEnding(code.path.inFiles, ending), {".", ""}};
    if (!tried.emplace(key.first, folder.path).second)
      continue;
    folder.set.files = gpuFilesIn(key.first, folder.path, true);
    claim(folder, key.first);
    addAbsentFiles(folder, key.first);
    model::File &standIn = files.emplace_back(code.name);
    standIn.path = withoutEnding(standIn.path, ending);
    standIn.relativePath = withoutEnding(standIn.relativePath, ending);
    attach(std::move(folder.set), standIn);
  }
}

void GpuFileSets::applyTo(std::vector<model::File> &files) {
  for (const Library &library : libraries) {
    std::vector layers{library.path.files.get()};
    if (library.path.files != input::disk() && library.path.image.empty())
      llvm::append_range(layers, packages);
    GpuFolder folder = library.search.find(layers);
    if (folder.set.files.empty() && !library.hasGpuCode && !library.search.loadsThem)
      continue;
    claim(folder, layers);
    addAbsentFiles(folder, layers);
    if (folder.set.isOverridden) {
      GpuFolder unused = library.search.findBeside(layers);
      claim(unused, layers);
    }
    const auto file = std::ranges::find(files, library.name.path, &model::File::path);
    attach(std::move(folder.set), file == files.end() ? files.emplace_back(library.name) : *file);
  }
  addOrphans(files);
  std::erase_if(files, [&](const model::File &file) { return claimed.contains(file.path); });
}

} // namespace kernlink::scan
