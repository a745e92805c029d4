#include "inspect/input/input.h"

#include "formats/signatures.h"
#include "inspect/input/container_image.h"
#include "inspect/input/exclusions.h"
#include "inspect/input/library_search.h"
#include "inspect/input/needed_dlls.h"
#include "inspect/input/records.h"
#include "support/limits.h"

#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <deque>
#include <map>
#include <set>

namespace kernlink::input {
namespace {

namespace fs = llvm::sys::fs;

bool isStaticArchive(ByteView start) {
  return start.startsWith(llvm::object::ArchiveMagic) ||
         start.startsWith(llvm::object::ThinArchiveMagic);
}

/// These are used for nothing else, unlike ".tar", which also ends the names of checkpoints.
bool hasCertainPackageName(llvm::StringRef path) {
  const std::string name = llvm::sys::path::filename(path).lower();
  const llvm::StringRef extension = llvm::sys::path::extension(name);
  return llvm::is_contained({".whl", ".conda", ".deb", ".rpm", ".tgz"}, extension) ||
         (llvm::sys::path::stem(name).ends_with(".tar") &&
          llvm::is_contained(
              {".gz", ".bz2", ".xz", ".zst", ".lz4", ".lz", ".lzma", ".z", ".br", ".lzo"},
              extension));
}

/// Whether its files are installed as one, unlike those of a mere archive.
bool isInstalledWhole(llvm::StringRef path) {
  return llvm::any_of(std::array{".whl", ".conda", ".deb", ".rpm"},
                      [&](const char *ending) { return path.ends_with_insensitive(ending); });
}

bool hasPackageName(llvm::StringRef path) {
  const std::string name = llvm::sys::path::filename(path).lower();
  return hasCertainPackageName(name) || llvm::StringRef(name).contains(".tar.") ||
         llvm::is_contained({".zip", ".tar"}, llvm::sys::path::extension(name));
}

/// Where inputs are looked for by name: all packages share one scope, and each image has its own.
struct Scope {
  std::string image = {};
  std::string platform = {};
  std::set<std::string> libraryNames = {};
  std::map<std::string, Path> wantedBy = {}; ///< Libraries that packed files need.

  bool holds(const std::string &name) const {
    const auto isIt = [&](llvm::StringRef held) { return held.equals_insensitive(name); };
    return libraryNames.contains(name) || (isDllName(name) && llvm::any_of(libraryNames, isIt));
  }
};

/// What a file inherits from the packages around it.
struct Nesting {
  UnpackBudget &budget;
  Scope &scope;
  unsigned depth = 0;

  Nesting deeper() const { return {budget, scope, depth + 1}; }
};

class Walker {
public:
  Walker(const WalkOptions &options, Visitor &visitor) : options(options), visitor(visitor) {}

  void addNamed(const std::string &path) {
    addPath({path, fs::is_directory(path) ? "" : llvm::sys::path::filename(path).str(), true},
            looseFiles);
  }

  void addBytes(const Path &path, ByteView bytes) {
    UnpackBudget budget{bytes.size()};
    report(path, addContents(path, {bytes}, {budget, machine}));
  }

  void finish() {
    reportAbsentLibraries(machine);
    addDependencies();
    visitor.leave(looseFiles);
    for (std::vector<Path> *paths : {&waitingForCompanions, &waitingAsCompanions})
      for (Path &path : *paths)
        report(path, addWaiting(path));
  }

private:
  void report(const Path &path, llvm::Error error) {
    if (error)
      visitor.reject(path, llvm::toString(std::move(error)));
  }

  void addDependencies() {
    LibrarySearch search(*disk(), options.withNeeded);
    std::set<std::string> absent;
    const auto add = [&](const std::string &name, const std::string &user,
                         const std::optional<std::string> &found) {
      const Path wanted{name, llvm::sys::path::filename(name).str(), false, user};
      if (isDriverLibrary(name) || isExcluded(wanted, options.excluded))
        return false;
      if (found)
        addPath({*found, wanted.relative}, looseFiles);
      else if (!machine.holds(name) && absent.insert(name).second)
        visitor.reject(wanted,
                       format(isDllName(name)
                                  ? "{0} needs it, but it is not beside it; name its file too"
                                  : "{0} needs it, but it is in no folder that the loader "
                                    "searches; set LD_LIBRARY_PATH",
                              user));
      return found.has_value();
    };
    // Each gets its own process, in which a name may lead to another file.
    for (const std::string &path : std::exchange(elfUsers, {}))
      search.load(path, [&](const std::string &name, const LoadedFile &user,
                            std::optional<LoadedFile> &found) {
        if (namedLibraries.contains(name) ||
            !add(name, user.path, found ? std::optional(found->path) : std::nullopt))
          found.reset();
      });
    for (; !dllUsers.empty(); dllUsers.pop_front()) {
      const auto &[user, name] = dllUsers.front();
      if (!machine.holds(name))
        add(name, user, locateDll(name, user));
    }
  }

  /// All that a package or image holds is read anyway, so only what it lacks is left to say.
  void reportAbsentLibraries(const Scope &scope) {
    for (const auto &[name, user] : scope.wantedBy) {
      const Path wanted{.shown = name,
                        .relative = name,
                        .onDisk = user.onDisk,
                        .image = user.image,
                        .platform = user.platform};
      if (!scope.holds(name) && !isDriverLibrary(name) && !isSystemLibrary(name) &&
          !isExcluded(wanted, options.excluded))
        visitor.reject(wanted,
                       format("{0} needs it, but it is not in {1}", user.shown,
                              scope.image.empty() ? "the package; name the one that has it too"
                                                  : "the image"));
    }
  }

  void addPath(Path path, Site &site) {
    path.site = &site;
    path.onDisk = path.inFiles = path.shown;
    path.files = disk();
    if (llvm::SmallString<256> real;
        fs::is_symlink_file(path.shown) && !fs::real_path(path.shown, real))
      path.linkTarget = llvm::sys::path::filename(real).str();
    if (isExcluded(path, options.excluded)) {
      site.isWhole = false;
      return;
    }
    fs::file_status status;
    if (const std::error_code error = fs::status(path.shown, status)) {
      // A link that leads nowhere is no file of the folder.
      if (path.isNamed || error != std::errc::no_such_file_or_directory)
        visitor.reject(path, error.message());
      return;
    }
    machine.libraryNames.insert(llvm::sys::path::filename(path.shown).str());
    if (path.isNamed)
      namedLibraries.insert(llvm::sys::path::filename(path.shown).str());
    if (!seen.insert(status.getUniqueID()).second)
      return;
    if (fs::is_directory(status))
      addFolder(path, site);
    else if (path.isNamed || fs::is_regular_file(status))
      report(path, addFile(path));
  }

  void addFolder(const Path &folder, Site &around) {
    std::set<std::string> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder.shown, error, false), end; !error && at != end;
         at.increment(error))
      entries.insert(at->path());
    if (error)
      visitor.reject(folder, error.message());
    const ImageLayout layout = readImageLayout(*disk(), folder.shown, false);
    for (const ContainerImage &image : layout.images) {
      UnpackBudget budget;
      addImage(image, folder, {budget, machine});
    }
    Site own{.kind = Site::Environment, .shown = folder.shown};
    Site &site =
        fs::exists(folder.shown + "/pyvenv.cfg") || fs::is_directory(folder.shown + "/conda-meta")
            ? own
            : around;
    if (folder.isNamed || &site == &own)
      site.folders.push_back(folder.shown);
    if (isRecordFolder(folder.shown))
      site.records.push_back(folder.shown);
    const std::string prefix = folder.relative.empty() ? "" : folder.relative + "/";
    for (const std::string &entry : entries)
      if (const std::string name = llvm::sys::path::filename(entry).str();
          !layout.parts.contains(name))
        addPath({entry, prefix + name}, site);
    if (&site == &own)
      visitor.leave(own);
  }

  llvm::Error addFile(const Path &path) {
    KL_TRY(const Contents file, disk()->open(path.shown));
    UnpackBudget budget{file.bytes.size()};
    llvm::Error error = addContents(path, file, {budget, machine});
    if (options.withNeeded && file.bytes.startsWith(kElfMagic))
      elfUsers.push_back(path.shown);
    else if (options.withNeeded)
      for (const llvm::StringRef name : neededNames(file.bytes))
        dllUsers.emplace_back(path.shown, name);
    if (llvm::Error shrank = file.mapping->verify()) {
      llvm::consumeError(std::move(error));
      return shrank;
    }
    return error;
  }

  llvm::Error addContents(const Path &path, const Contents &contents, Nesting nesting) {
    const ByteView bytes = contents.bytes;
    if (isPackage(bytes))
      return addPackage(path, contents, nesting);
    if (isStaticArchive(bytes))
      return within("damaged archive", addStaticArchive(path, bytes, nesting.depth == 0));
    if (!path.isNamed && !visitor.wants(bytes))
      return hasCertainPackageName(path.relative)
                 ? fail("damaged package: it does not start like one")
                 : llvm::Error::success();
    const Turn turn = path.files ? visitor.turnOf(bytes) : Turn::Now;
    const bool isInPackage = nesting.depth != 0 && path.image.empty();
    if (turn == Turn::AsCompanion) {
      waitingAsCompanions.push_back(path);
      if (isInPackage && !llvm::is_contained(companions, path.files))
        companions.push_back(path.files);
    } else if (turn == Turn::WithCompanions && isInPackage) {
      waitingForCompanions.push_back(path);
    } else {
      visitor.visit(path, {Member{"", bytes}});
    }
    return llvm::Error::success();
  }

  llvm::Error addWaiting(Path &path) {
    KL_TRY(const Contents file, path.files->open(path.inFiles));
    path.companions = companions;
    path.site = nullptr;
    visitor.visit(path, {Member{"", file.bytes}});
    return file.mapping ? file.mapping->verify() : llvm::Error::success();
  }

  UnpackOptions unpackOptions(const Path &path) {
    return {[this](llvm::StringRef name, ByteView start) {
              return hasCertainPackageName(name) || isPackage(start) || isStaticArchive(start) ||
                     mayBeImagePart(name) || mattersToLoading(name) || visitor.wants(start) ||
                     visitor.wantsNamed(name);
            },
            [this, path](uint64_t bytes, llvm::ArrayRef<std::function<void()>> tasks) {
              visitor.runAll(path, bytes, tasks);
            }};
  }

  llvm::Error addPackage(const Path &package, const Contents &contents, Nesting nesting) {
    if (nesting.depth >= kMaxArchiveDepth)
      return fail("archives are nested deeper than the limit of {0}", kMaxArchiveDepth);
    Unpacked unpacked = unpack(contents, nesting.budget, unpackOptions(package));
    if (unpacked.entries.size() != 1 || !unpacked.entries[0].name.empty()) {
      const auto tree = std::make_shared<Tree>();
      KL_CHECK(tree->addPackage(std::move(unpacked.entries)));
      addTree(tree, package, nesting.deeper(), !unpacked.damage.empty(), false);
    } else if (unpacked.entries[0].kind == PackageEntry::File) {
      Path lone = package;
      lone.files = nullptr;
      lone.site = nullptr;
      report(package, addContents(lone, unpacked.entries[0].contents, nesting.deeper()));
    }
    // Installed software is full of compressed data, some of it broken on purpose for tests.
    if (!unpacked.damage.empty() &&
        (package.isNamed || unpacked.mayHideFiles || hasPackageName(package.relative)))
      return fail("{0}", unpacked.damage);
    return llvm::Error::success();
  }

  /// `layout` is the folder that holds it.
  void addImage(const ContainerImage &image, const Path &layout, Nesting nesting) {
    Path path = layout;
    path.image = path.shown += image.label.empty() ? "" : "[" + image.label + "]";
    path.platform = image.label.empty() ? "" : image.platform;
    path.relative = image.label;
    if (isExcluded(path, options.excluded))
      return;
    if (nesting.depth >= kMaxArchiveDepth)
      return report(path,
                    fail("archives are nested deeper than the limit of {0}", kMaxArchiveDepth));
    llvm::Expected<std::shared_ptr<Tree>> tree =
        stackLayers(image, *layout.files, layout.inFiles, nesting.budget, unpackOptions(path));
    if (!tree)
      return report(path, within("damaged container image", tree.takeError()));
    if (!image.label.empty())
      visitor.enterPlatform(path);
    Scope scope{path.image, path.platform};
    addTree(*tree, path, {nesting.budget, scope, nesting.depth + 1}, false, true);
    reportAbsentLibraries(scope);
  }

  void addTree(const std::shared_ptr<Tree> &tree, const Path &root, Nesting nesting, bool isCut,
               bool isImage) {
    // A package's own name holds its version, so it stays out of the relative path.
    const std::string prefix = isImage && !root.relative.empty() ? root.relative + "/" : "";
    Site site{isImage ? Site::Image : Site::Package, tree, root.shown, {"."}};
    const model::Package package =
        isInstalledWhole(root.relative)
            ? model::Package{root.shown, llvm::sys::path::filename(root.relative).str()}
            : root.package;
    const auto pathOf = [&](const std::string &inTree, llvm::StringRef spelling) {
      return Path{.shown = inTree == "." ? root.shown : format("{0}({1})", root.shown, spelling),
                  .relative =
                      prefix + llvm::sys::path::remove_leading_dotslash(spelling).ltrim('/').str(),
                  .onDisk = root.onDisk,
                  .image = nesting.scope.image,
                  .platform = nesting.scope.platform,
                  .package = package,
                  .site = &site,
                  .files = tree,
                  .inFiles = inTree};
    };
    std::set<std::string, std::less<>> imageParts;
    for (const std::string &folder : tree->folders()) {
      if (isRecordFolder(folder))
        site.records.push_back(folder);
      const ImageLayout layout = readImageLayout(*tree, folder, isCut);
      const Path path = pathOf(folder, folder == "." ? "" : folder);
      for (const std::string &name : layout.parts)
        imageParts.insert(folder == "." ? name : format("{0}/{1}", folder, name));
      if (!isExcluded(path, options.excluded))
        for (const ContainerImage &image : layout.images)
          addImage(image, path, nesting);
    }
    const auto isImagePart = [&](llvm::StringRef path) {
      for (; !path.empty(); path = llvm::sys::path::parent_path(path))
        if (imageParts.contains(path))
          return true;
      return false;
    };
    std::set<const char *> visited; // Hard links share their bytes.
    for (const Tree::File &file : tree->files()) {
      nesting.scope.libraryNames.insert(llvm::sys::path::filename(file.path).str());
      const Path path = pathOf(file.path, isImage ? file.path : file.spelling);
      const ByteView bytes = file.contents.bytes;
      site.isWhole &= !isCut && !isExcluded(path, options.excluded);
      if (file.isLink || isImagePart(file.path) || isExcluded(path, options.excluded) ||
          (!bytes.empty() && !visited.insert(bytes.data()).second))
        continue;
      report(path, addContents(path, file.contents, nesting));
      if (options.withNeeded)
        for (const llvm::StringRef name : neededNames(bytes))
          nesting.scope.wantedBy.try_emplace(
              llvm::sys::path::filename(name).str(),
              Path{path.shown, "", false, path.onDisk, "", path.image, path.platform});
    }
    visitor.leave(site);
  }

  llvm::Error addStaticArchive(const Path &path, ByteView bytes, bool isOnDisk) {
    KL_TRY(const auto archive, llvm::object::Archive::create({bytes.text(), path.shown}));
    if (archive->isThin() && !isOnDisk)
      return fail("it is thin, and its members are not in the package");
    std::vector<Member> members;
    const auto addMember = [&](const llvm::object::Archive::Child &child) -> llvm::Error {
      KL_TRY(const llvm::StringRef name, child.getName());
      if (archive->isThin()) {
        KL_TRY(const std::string fullName, child.getFullName());
        if (!fs::is_regular_file(fullName))
          return fail("its member {0} is not a file", fullName);
      }
      KL_TRY(const llvm::StringRef contents, child.getBuffer());
      members.push_back({name.empty() ? "?" : name.str(), ByteView(contents)});
      return llvm::Error::success();
    };
    llvm::Error iteration = llvm::Error::success();
    for (const llvm::object::Archive::Child &child : archive->children(iteration))
      if (llvm::Error error = addMember(child))
        return llvm::joinErrors(std::move(error), std::move(iteration));
    KL_CHECK(std::move(iteration));
    visitor.visit(path, members);
    return llvm::Error::success();
  }

  const WalkOptions &options;
  Visitor &visitor;
  std::set<fs::UniqueID> seen;
  Scope machine;
  Site looseFiles;
  std::set<std::string>
      namedLibraries; ///< For --with-needed, they stand for any file of their name.
  std::vector<std::string> elfUsers;
  std::deque<std::pair<std::string, std::string>> dllUsers; ///< With a DLL that each needs.
  std::vector<std::shared_ptr<const FileSystem>> companions;
  std::vector<Path> waitingForCompanions;
  std::vector<Path> waitingAsCompanions;
};

} // namespace

void walk(llvm::ArrayRef<std::string> paths, const WalkOptions &options, Visitor &visitor) {
  Walker walker(options, visitor);
  for (const std::string &path : paths)
    walker.addNamed(path);
  walker.finish();
}

void walk(const Path &path, ByteView bytes, Visitor &visitor) {
  const WalkOptions options{.withNeeded = true};
  Walker walker(options, visitor);
  walker.addBytes(path, bytes);
  walker.finish();
}

} // namespace kernlink::input
