// Which files ld.so would load for a program or library, on the disk or in a package or image.
#pragma once

#include "inspect/input/file_system.h"
#include "model/needs.h"

#include <functional>
#include <map>

namespace kernlink::input {

/// A file where the loader looks, with what its dynamic section says.
struct Library {
  std::string realPath;
  bool isElf = false;
  bool isProgram = false;
  uint16_t machine = 0;
  std::string soname = {};
  std::vector<std::string> needed = {};
  std::string rpath = {};
  std::optional<std::string> runpath = {};
};

/// A file in one process.
struct LoadedFile {
  const Library *library;
  std::string path; ///< By which it was found.
  model::FoundBy how = model::FoundBy::Name;
  size_t loader = 0;                             ///< The file that needed it first.
  std::vector<std::optional<size_t>> needs = {}; ///< For each of `library->needed`.
};

/// In the order of the loader's search for symbols. The first is the one that was asked for.
using Process = std::vector<LoadedFile>;

class LibrarySearch {
public:
  /// With `usesSystem`, LD_LIBRARY_PATH and the system's folders are searched too.
  LibrarySearch(const FileSystem &files, bool usesSystem);

  /// Null if there is no file.
  const Library *libraryAt(const std::string &path);

  /// Is asked about each needed name, with what the search found for it. It may change that.
  using Review = llvm::function_ref<void(const std::string &name, const LoadedFile &user,
                                         std::optional<LoadedFile> &found)>;
  Process load(const std::string &path, Review review);

  /// What a file of the process would get for that name.
  std::optional<LoadedFile> find(const std::string &name, const Process &process, size_t user);

  /// The program that opens the libraries, whose RPATH serves them too.
  std::optional<LoadedFile> opener;

private:
  std::vector<std::string> expand(llvm::StringRef list, const LoadedFile &owner) const;
  void addConfiguredFolders(llvm::StringRef pattern, unsigned depth);

  const FileSystem &files;
  std::string variable;
  std::vector<std::string> systemFolders;
  std::map<std::string, const Library *> byPath;
  std::map<std::string, Library> byRealPath;
};

/// Whether it comes with NVIDIA's driver, and so belongs to the GPU's machine.
bool isDriverLibrary(llvm::StringRef name);
/// Whether it is the C or C++ runtime or the like, which a package leaves to the system.
bool isSystemLibrary(llvm::StringRef name);

/// The libraries that an ELF or Windows file needs.
std::vector<llvm::StringRef> neededNames(ByteView file);

} // namespace kernlink::input
