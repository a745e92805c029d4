#include "prune/packages/paths.h"

#include "support/error.h"

#include <llvm/Support/Path.h>

#include <map>
#include <set>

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

bool isWithin(llvm::StringRef path, llvm::StringRef folder) {
  return path.consume_front(folder.rtrim('/')) && (path.empty() || path.starts_with("/"));
}

llvm::Expected<std::set<std::string>> namesIn(const std::string &folder) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(folder, error, false), end; !error && at != end;
       at.increment(error))
    names.insert(paths::filename(at->path()).str());
  KL_CHECK(within(folder, llvm::errorCodeToError(error)));
  return names;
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
      if (options.inPlace)
        route.destination = resolved(path);
    }
    if (!options.output.empty())
      KL_CHECK(chooseDestinations(named));
    for (const Route &route : named)
      KL_CHECK(add(route));
    return std::move(routes);
  }

private:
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
      for (const Route &input : named)
        if (isWithin(route.destination, resolved(input.source)))
          return fail("writing {0} would change the input {1}; only --in-place does that",
                      route.destination, input.source);
      KL_CHECK(checkIsFree(route));
    }
    return llvm::Error::success();
  }

  static llvm::Error checkIsFree(const Route &route) {
    if (!fs::exists(route.destination))
      return llvm::Error::success();
    if (!fs::is_directory(route.status))
      return fs::is_regular_file(route.destination)
                 ? llvm::Error::success()
                 : fail("cannot write {0}: it is not a regular file", route.destination);
    KL_TRY(const std::set<std::string> names, namesIn(route.destination));
    if (!names.empty())
      return fail("{0} is not empty; a folder is copied only to a new or empty one",
                  route.destination);
    return llvm::Error::success();
  }

  llvm::Error add(const Route &route) {
    if (fs::is_directory(route.status))
      return addFolder(route);
    if (fs::is_regular_file(route.status))
      addFile(route);
    else if (isCopying() && fs::is_symlink_file(route.status))
      routes.symbolicLinks.push_back(route);
    else if (isCopying())
      return fail("{0}: not a regular file, so its folder cannot be copied", route.source);
    return llvm::Error::success();
  }

  bool isCopying() const { return !options.output.empty(); }

  llvm::Error addFolder(const Route &folder) {
    if (isCopying())
      routes.folders.push_back(folder);
    KL_TRY(const std::set<std::string> names, namesIn(folder.source));
    for (const std::string &name : names) {
      Route route{joined(folder.source, name),
                  folder.destination.empty() ? "" : joined(folder.destination, name),
                  {}};
      KL_CHECK(within(route.source, llvm::errorCodeToError(
                                        fs::status(route.source, route.status, /*follow=*/false))));
      KL_CHECK(add(route));
    }
    return llvm::Error::success();
  }

  void addFile(const Route &route) {
    const auto [known, isNew] = files.try_emplace(route.status.getUniqueID(), routes.files.size());
    if (isNew) {
      routes.files.push_back(route);
      return;
    }
    Route &first = routes.files[known->second];
    if (route.destination != first.destination &&
        !llvm::is_contained(first.links, route.destination))
      first.links.push_back(route.destination);
  }

  const Options &options;
  Routes routes;
  std::map<fs::UniqueID, size_t> files;
};

} // namespace

llvm::Expected<Routes> routesOf(const Options &options) { return Router(options).run(); }

} // namespace kernlink::prune
