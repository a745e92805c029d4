// The search order of ld.so(8): DT_RPATH unless there is a DT_RUNPATH, LD_LIBRARY_PATH,
// DT_RUNPATH, the folders of /etc/ld.so.conf, and the default ones.
#include "inspect/input/needed.h"

#include "formats/elf.h"
#include "formats/signatures.h"
#include "inspect/input/needed_dlls.h"
#include "support/input_file.h"
#include "support/mapped_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <glob.h>

namespace kernlink::input {
namespace {

using namespace llvm::ELF;

void addFolders(std::vector<std::string> &folders, llvm::StringRef list, llvm::StringRef origin) {
  for (llvm::StringRef folder : llvm::split(list, ':')) {
    if (folder.consume_front("$ORIGIN") || folder.consume_front("${ORIGIN}"))
      folders.push_back((origin + folder).str());
    else if (!folder.empty())
      folders.push_back(folder.str());
  }
}

void addConfiguredFolders(std::vector<std::string> &folders, const std::string &pattern,
                          unsigned depth) {
  glob_t matches{};
  glob(pattern.c_str(), 0, nullptr, &matches);
  for (const char *path : llvm::ArrayRef(matches.gl_pathv, depth < 4 ? matches.gl_pathc : 0)) {
    const std::string text = readFileOrNothing(path);
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      line = line.split('#').first.trim();
      if (line.consume_front("include"))
        addConfiguredFolders(
            folders, (line.trim().starts_with("/") ? "" : "/etc/") + line.trim().str(), depth + 1);
      else if (!line.empty())
        folders.push_back(line.str());
    }
  }
  globfree(&matches);
}

const std::vector<std::string> &systemFolders() {
  static const std::vector<std::string> folders = [] {
    std::vector<std::string> found;
    addConfiguredFolders(found, "/etc/ld.so.conf", 0);
    found.insert(found.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
    return found;
  }();
  return folders;
}

/// A library may name an interpreter too, as the C library does, but it has a name of its own.
bool isProgram(llvm::ArrayRef<elf::Section> sections) {
  return std::ranges::count(sections, ".interp", &elf::Section::name) != 0 &&
         elf::dynamicStrings(sections, DT_SONAME).empty();
}

} // namespace

std::vector<llvm::StringRef> neededNames(ByteView file) {
  if (file.startsWith(kWindowsMagic))
    return neededDlls(file);
  const auto sections = llvm::expectedToOptional(elf::sections(file));
  return sections ? elf::dynamicStrings(*sections, DT_NEEDED) : std::vector<llvm::StringRef>();
}

bool isDriverLibrary(llvm::StringRef name) {
  return name == "libcuda.so.1" || name == "libnvidia-ml.so.1";
}

bool isSystemLibrary(llvm::StringRef name) {
  return name.starts_with("ld-linux") || name.starts_with("ld-musl") ||
         name.starts_with("libc.musl") ||
         llvm::is_contained({"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil",
                             "libresolv", "libnsl", "libanl", "libgcc_s", "libstdc++", "libatomic",
                             "libgomp", "libz"},
                            name.split(".so").first);
}

std::vector<Dependency> dependenciesOf(ByteView file, const std::string &path,
                                       llvm::ArrayRef<std::string> inherited) {
  std::vector<Dependency> dependencies;
  const auto sections = llvm::expectedToOptional(elf::sections(file));
  if (!sections) {
    for (const llvm::StringRef name : neededNames(file))
      dependencies.push_back({name.str(), path, EM_X86_64, {}, {}});
    return dependencies;
  }
  // The loader takes a program's folder from /proc/self/exe, which has no links in it, and a
  // library's from the path by which it was found.
  llvm::SmallString<256> origin;
  if (!isProgram(*sections) || llvm::sys::fs::real_path(path, origin))
    origin = path;
  llvm::sys::path::remove_filename(origin);
  if (origin.empty())
    origin = ".";

  Dependency common{.name = {},
                    .neededBy = path,
                    .machine = elf::header(file)->e_machine,
                    .folders = {},
                    .inherited = {}};
  const std::vector<llvm::StringRef> runPaths = elf::dynamicStrings(*sections, DT_RUNPATH);
  if (runPaths.empty())
    for (const llvm::StringRef list : elf::dynamicStrings(*sections, DT_RPATH))
      addFolders(common.inherited, list, origin);
  llvm::append_range(common.inherited, inherited);
  if (runPaths.empty())
    common.folders = common.inherited;
  if (const char *list = std::getenv("LD_LIBRARY_PATH"))
    addFolders(common.folders, list, origin);
  for (const llvm::StringRef list : runPaths)
    addFolders(common.folders, list, origin);

  for (const llvm::StringRef name : elf::dynamicStrings(*sections, DT_NEEDED))
    dependencies.emplace_back(common).name = name.str();
  return dependencies;
}

std::optional<std::string> locate(const Dependency &dependency) {
  if (isDllName(dependency.name))
    return locateDll(dependency.name, dependency.neededBy);
  const auto fits = [&](const std::string &path) {
    const auto file = llvm::expectedToOptional(MappedFile::open(path));
    const std::optional<elf::Header> header = file ? elf::header((*file)->bytes()) : std::nullopt;
    return header && header->e_machine == dependency.machine;
  };
  if (llvm::StringRef(dependency.name).contains('/'))
    return fits(dependency.name) ? std::optional(dependency.name) : std::nullopt;
  for (const std::string &folder :
       llvm::concat<const std::string>(dependency.folders, systemFolders()))
    if (std::string path = folder + "/" + dependency.name; fits(path))
      return path;
  return std::nullopt;
}

} // namespace kernlink::input
