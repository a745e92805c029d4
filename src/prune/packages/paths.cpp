#include "prune/packages/paths.h"

#include "inspect/input/exclusions.h"
#include "prune/temporary_file.h"
#include "support/error.h"

#include <llvm/Support/Path.h>

#include <map>
#include <set>
#include <unistd.h>

namespace kernlink::prune {
namespace {

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

std::string joined(llvm::StringRef folder, llvm::StringRef name) {
  llvm::SmallString<256> path = folder;
  paths::append(path, name);
  return path.str().str();
}

/// An absolute path with no link in it. Its last parts need not exist.
std::string resolved(llvm::StringRef path) {
  llvm::SmallString<256> real;
  if (!fs::real_path(path.empty() ? "." : path, real))
    return real.str().str();
  if (!paths::has_parent_path(path) && (path.empty() || path == "."))
    return path.str();
  real = joined(resolved(paths::parent_path(path)), paths::filename(path));
  paths::remove_dots(real, /*remove_dot_dot=*/true);
  return real.str().str();
}

class Router {
public:
  explicit Router(const Options &options) : options(options) {}

  llvm::Expected<Routes> run() {
    std::vector<Route> named;
    for (const std::string &path : options.paths) {
      Route &route = named.emplace_back(Route{path, "", {}, true});
      KL_CHECK(within(path, llvm::errorCodeToError(fs::status(path, route.status))));
      if (!fs::is_directory(route.status) && !fs::is_regular_file(route.status))
        return fail("{0}: not a regular file", path);
      const std::string real = resolved(path);
      inputs.try_emplace(real, path);
      if (options.inPlace)
        route.destination = real;
    }
    if (!options.output.empty())
      KL_CHECK(chooseDestinations(named));
    for (const Route &route : named)
      KL_CHECK(
          add(route, fs::is_directory(route.status) ? "" : paths::filename(route.source).str()));
    return std::move(routes);
  }

private:
  /// The named path that a resolved one is, or lies under.
  const std::string *inputAround(llvm::StringRef path) const {
    for (; !path.empty(); path = paths::parent_path(path))
      if (const auto input = inputs.find(path); input != inputs.end())
        return &input->second;
    return nullptr;
  }

  llvm::Error chooseDestinations(llvm::MutableArrayRef<Route> named) {
    const std::string &output = options.output;
    const bool isFolder = named.size() > 1 || output.ends_with('/') || fs::is_directory(output);
    if (isFolder && (named.size() > 1 || !fs::is_directory(named[0].status)))
      routes.outputFolder = output;
    std::set<std::string> taken;
    for (Route &route : named) {
      const llvm::StringRef name = paths::filename(llvm::StringRef(route.source).rtrim('/'));
      route.destination = resolved(
          routes.outputFolder.empty()
              ? output
              : joined(output, name == "." || name == ".." ? paths::filename(resolved(route.source))
                                                           : name));
      if (!taken.insert(route.destination).second)
        return fail("two inputs would be written to {0}", route.destination);
      if (const std::string *input = inputAround(route.destination))
        return fail("writing {0} would change the input {1}; only --in-place does that",
                    route.destination, *input);
      KL_CHECK(checkIsFree(route));
    }
    if (routes.outputFolder.empty() && fs::is_directory(named[0].status))
      routes.outputFolder = paths::parent_path(named[0].destination);
    return llvm::Error::success();
  }

  static llvm::Error checkIsFree(const Route &route) {
    if (!fs::exists(route.destination))
      return llvm::Error::success();
    if (!fs::is_directory(route.status))
      return fs::is_regular_file(route.destination)
                 ? llvm::Error::success()
                 : fail("cannot write {0}: it is not a regular file", route.destination);
    return checkIsEmpty(route.destination);
  }

  /// `relative` is its path from the folder that was named.
  llvm::Error add(Route route, const std::string &relative) {
    const std::string target = fs::is_symlink_file(route.source) ? resolved(route.source) : "";
    route.isExcluded |= input::isExcluded({.shown = route.source,
                                           .relative = relative,
                                           .linkTarget = paths::filename(target).str(),
                                           .files = input::disk()},
                                          options.excluded);
    if (fs::is_directory(route.status))
      return addFolder(route, relative);
    if (fs::is_symlink_file(route.status))
      return addLink(route, target);
    if (fs::is_regular_file(route.status))
      addFile(route);
    else if (isCopying())
      return fail("{0}: not a regular file, so its folder cannot be copied", route.source);
    return llvm::Error::success();
  }

  llvm::Error addLink(const Route &link, const std::string &target) {
    KL_TRY(const std::string text, linkText(link.source));
    // The copy of an absolute link still leads to the input.
    const bool leaves = !inputAround(target) || (isCopying() && paths::is_absolute(text));
    if (leaves && !link.isExcluded && fs::exists(link.source))
      routes.outwardLinks.push_back({link.source, target});
    routes.symbolicLinks.push_back(link);
    return llvm::Error::success();
  }

  bool isCopying() const { return !options.output.empty(); }

  llvm::Error addFolder(const Route &folder, const std::string &relative) {
    if (isCopying())
      routes.folders.push_back(folder);
    else if (folder.isExcluded && access(folder.source.c_str(), R_OK | X_OK) != 0)
      return llvm::Error::success();
    KL_TRY(const std::set<std::string> names, namesIn(folder.source));
    for (const std::string &name : names) {
      Route route{.source = joined(folder.source, name),
                  .destination = folder.destination.empty() ? "" : joined(folder.destination, name),
                  .status = {},
                  .isExcluded = folder.isExcluded};
      KL_CHECK(within(route.source, llvm::errorCodeToError(
                                        fs::status(route.source, route.status, /*follow=*/false))));
      KL_CHECK(add(route, joined(relative, name)));
    }
    return llvm::Error::success();
  }

  void addFile(const Route &route) {
    const auto [known, isNew] =
        files.try_emplace({route.status.getUniqueID(), route.isExcluded}, routes.files.size());
    const bool isNewName = destinations.insert(route.destination).second;
    if (isNew)
      routes.files.push_back(route);
    else if (isNewName)
      routes.files[known->second].links.push_back(route.destination);
  }

  const Options &options;
  Routes routes;
  llvm::StringMap<std::string> inputs; ///< As they were named, by their resolved paths.
  std::set<std::string> destinations;
  /// A name that is excluded keeps the old file, whatever becomes of its other names.
  std::map<std::pair<fs::UniqueID, bool>, size_t> files;
};

} // namespace

llvm::Expected<Routes> routesOf(const Options &options) { return Router(options).run(); }

llvm::Expected<std::set<std::string>> namesIn(const std::string &folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(folder, error, false), end; !error && at != end;
       at.increment(error))
    if (const llvm::StringRef name = paths::filename(at->path()); !TemporaryName::isOne(name))
      names.insert(name.str());
  KL_CHECK(within(folder, llvm::errorCodeToError(error)));
  return names;
}

llvm::Error checkIsEmpty(const std::string &folder) {
  KL_TRY(const std::set<std::string> names, namesIn(folder));
  if (!names.empty())
    return fail("{0} is not empty; a folder is copied only to a new or empty one", folder);
  return llvm::Error::success();
}

llvm::Expected<std::string> linkText(const std::string &link) {
  std::string text(PATH_MAX, '\0');
  const ssize_t size = readlink(link.c_str(), text.data(), text.size());
  if (size < 0)
    return within(link, llvm::errorCodeToError(llvm::errnoAsErrorCode()));
  return text.substr(0, size);
}

} // namespace kernlink::prune
