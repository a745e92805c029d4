// The search order of ld.so(8): unless the file has a DT_RUNPATH, its DT_RPATH and those of the
// files that led to it; then LD_LIBRARY_PATH, its DT_RUNPATH, the folders of /etc/ld.so.conf, and
// the default ones. A name that is already loaded is not searched for. A file for another CPU is
// passed over, but one that is no ELF file ends the search.
#include "inspect/input/library_search.h"

#include "formats/elf.h"
#include "formats/signatures.h"
#include "inspect/input/needed_dlls.h"
#include "support/limits.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace kernlink::input {
namespace {

using model::FoundBy;

const char *platformOf(const Library &library) {
  return library.machine == llvm::ELF::EM_AARCH64 ? "aarch64" : "x86_64";
}

} // namespace

LibrarySearch::LibrarySearch(const FileSystem &files, bool usesSystem) : files(files) {
  if (!usesSystem)
    return;
  variable = files.variable("LD_LIBRARY_PATH");
  std::ranges::replace(variable, ';', ':');
  addConfiguredFolders("/etc/ld.so.conf", 0);
  for (const char *folder :
       {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib/aarch64-linux-gnu",
        "/usr/lib/aarch64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"})
    systemFolders.emplace_back(folder);
}

void LibrarySearch::addConfiguredFolders(llvm::StringRef pattern, unsigned depth) {
  const auto [folder, namePattern] = pattern.rsplit('/');
  for (const std::string &name : files.list(folder.str())) {
    const std::string path = format("{0}/{1}", folder, name);
    if (depth > kMaxIndexDepth || !matchesWildcards(namePattern, name) ||
        !byPath.try_emplace(path).second)
      continue;
    const Contents text = llvm::expectedToOptional(files.open(path)).value_or(Contents());
    for (llvm::StringRef line : llvm::split(text.bytes.text(), '\n')) {
      line = line.split('#').first.trim();
      if (line.consume_front("include"))
        addConfiguredFolders((line.trim().starts_with("/") ? "" : "/etc/") + line.trim().str(),
                             depth + 1);
      else if (!line.empty() && systemFolders.size() < kMaxNeededLibraries)
        systemFolders.push_back(line.str());
    }
  }
}

const Library *LibrarySearch::libraryAt(const std::string &path) {
  const auto [known, isNewPath] = byPath.try_emplace(path);
  const std::optional<std::string> real = isNewPath ? files.realPath(path) : std::nullopt;
  if (!real)
    return known->second;
  if (const auto same = byRealPath.find(*real); same != byRealPath.end())
    return known->second = &same->second;
  const std::optional<Contents> contents = llvm::expectedToOptional(files.open(*real));
  if (!contents)
    return nullptr;
  Library &library = byRealPath[*real] = {*real};
  const ByteView bytes = contents->bytes;
  const auto sections = llvm::expectedToOptional(elf::sections(bytes));
  // One of another flavour is for no CPU of ours.
  library.isElf = sections || (bytes.startsWith(kElfMagic) && bytes.size() > sizeof(elf::Header) &&
                               !elf::header(bytes));
  if (sections) {
    using namespace llvm::ELF;
    library.machine = elf::header(bytes)->e_machine;
    library.isProgram = elf::isProgram(bytes);
    library.soname = llvm::join(elf::dynamicStrings(*sections, DT_SONAME), "");
    llvm::append_range(library.needed, llvm::map_range(elf::dynamicStrings(*sections, DT_NEEDED),
                                                       std::mem_fn(&llvm::StringRef::str)));
    if (const auto lists = elf::dynamicStrings(*sections, DT_RUNPATH); !lists.empty())
      library.runpath = lists.back().str();
    else if (const auto older = elf::dynamicStrings(*sections, DT_RPATH); !older.empty())
      library.rpath = older.back().str();
  }
  return known->second = &library;
}

std::vector<std::string> LibrarySearch::expand(llvm::StringRef list,
                                               const LoadedFile &owner) const {
  // The loader takes a program's folder from /proc/self/exe, which has no links in it, and a
  // library's from the path by which it was found.
  const llvm::StringRef origin =
      llvm::sys::path::parent_path(owner.library->isProgram ? owner.library->realPath : owner.path);
  const std::string multiarch = format("lib/{0}-linux-gnu", platformOf(*owner.library));
  std::vector<std::string> paths;
  for (llvm::StringRef rest : llvm::split(list, ':')) {
    if (list.empty() || paths.size() == kMaxNeededLibraries)
      break;
    std::string &path = paths.emplace_back(rest.empty() ? "." : "");
    const auto takes = [&](llvm::StringRef token) {
      return rest.consume_front(("$" + token).str()) ||
             rest.consume_front(("${" + token + "}").str());
    };
    while (!rest.empty() && path.size() < kMaxPathBytes) {
      if (rest[0] == '$' && takes("ORIGIN"))
        path += origin.empty() ? "." : origin;
      else if (rest[0] == '$' && takes("LIB"))
        path += files.realPath("/usr/" + multiarch) ? multiarch : "lib64";
      else if (rest[0] == '$' && takes("PLATFORM"))
        path += platformOf(*owner.library);
      else
        path += std::exchange(rest, rest.drop_front())[0];
    }
  }
  return paths;
}

std::optional<LoadedFile> LibrarySearch::find(const std::string &name, const Process &process,
                                              size_t user) {
  const Library &needer = *process[user].library;
  std::optional<LoadedFile> found;
  const auto tryPath = [&](const std::string &path, FoundBy how) {
    const Library *library = found ? nullptr : libraryAt(path);
    if (library && (!library->isElf || library->machine == needer.machine))
      found = {library, path, how, user};
  };
  if (llvm::StringRef(name).contains('/')) {
    tryPath(expand(name, process[user]).front(), FoundBy::Name);
    return found;
  }
  const auto tryFolders = [&](llvm::ArrayRef<std::string> folders, FoundBy how) {
    for (const std::string &folder : folders) {
      // A machine with a GPU is taken to have a CPU of the latest level.
      for (int level = 4; !found && level >= 2 && needer.machine == llvm::ELF::EM_X86_64; --level)
        tryPath(format("{0}/glibc-hwcaps/x86-64-v{1}/{2}", folder, level, name), how);
      tryPath(format("{0}/{1}", folder, name), how);
    }
  };
  for (size_t at = user; !needer.runpath && !found; at = process[at].loader) {
    tryFolders(expand(process[at].library->rpath, process[at]), FoundBy::Rpath);
    if (at == 0)
      break;
  }
  if (!needer.runpath && opener && !process[0].library->isProgram)
    tryFolders(expand(opener->library->rpath, *opener), FoundBy::Rpath);
  tryFolders(expand(variable, process[0]), FoundBy::Variable);
  tryFolders(expand(needer.runpath.value_or(""), process[user]), FoundBy::Runpath);
  tryFolders(systemFolders, FoundBy::System);
  return found;
}

Process LibrarySearch::load(const std::string &path, Review review) {
  Process process;
  std::map<std::string, size_t> byName;
  std::map<const Library *, size_t> byLibrary;
  const auto add = [&](LoadedFile file) {
    const auto [known, isNew] = byLibrary.try_emplace(file.library, process.size());
    if (isNew) {
      byName.try_emplace(file.library->soname, process.size());
      process.push_back(std::move(file));
    }
    return known->second;
  };
  if (const Library *root = libraryAt(path))
    add({root, path});
  for (size_t user = 0; user < process.size(); ++user) {
    for (const std::string &name : process[user].library->needed) {
      std::optional<size_t> index;
      if (const auto loaded = byName.find(name); loaded != byName.end()) {
        index = loaded->second;
      } else {
        std::optional<LoadedFile> found = find(name, process, user);
        review(name, process[user], found);
        if (found) {
          found->loader = user;
          index = add(std::move(*found));
          if (!llvm::StringRef(name).contains('$'))
            byName[name] = *index;
        }
      }
      process[user].needs.push_back(index);
    }
  }
  return process;
}

bool isDriverLibrary(llvm::StringRef name) {
  return name.starts_with("libnvidia-") ||
         llvm::is_contained({"libcuda.so.1", "libnvcuvid.so.1", "libnvoptix.so.1"}, name);
}

bool isSystemLibrary(llvm::StringRef name) {
  return name.starts_with("ld-linux") || name.starts_with("ld-musl") ||
         name.starts_with("libc.musl") ||
         llvm::is_contained({"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil",
                             "libresolv", "libnsl", "libanl", "libgcc_s", "libstdc++", "libatomic",
                             "libgomp", "libz"},
                            name.split(".so").first);
}

std::vector<llvm::StringRef> neededNames(ByteView file) {
  if (file.startsWith(kWindowsMagic))
    return neededDlls(file);
  const auto sections = llvm::expectedToOptional(elf::sections(file));
  return sections ? elf::dynamicStrings(*sections, llvm::ELF::DT_NEEDED)
                  : std::vector<llvm::StringRef>();
}

} // namespace kernlink::input
