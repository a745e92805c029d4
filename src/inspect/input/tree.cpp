// Whiteouts are those of the OCI image specification, "Image Layer Filesystem Changeset":
// `.wh.NAME` removes NAME, and `.wh..wh..opq` all that is in its folder. Both act on earlier
// layers only, wherever they stand in their own.
#include "inspect/input/tree.h"

#include "support/limits.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::input {
namespace {

constexpr llvm::StringLiteral kWhiteout = ".wh.";
constexpr unsigned kMaxLinksInPath = 40; // As in Linux.

std::pair<llvm::StringRef, llvm::StringRef> folderAndName(llvm::StringRef path) {
  path = path.rtrim('/');
  const size_t start = path.rfind('/') + 1;
  return {path.take_front(start), path.drop_front(start)};
}

} // namespace

std::string Tree::Node::path() const {
  if (!parent)
    return ".";
  return parent->parent ? parent->path() + "/" + name.str() : name.str();
}

Tree::Node &Tree::replaceChild(Node &folder, llvm::StringRef name) const {
  auto &[key, node] = *folder.children.try_emplace(name.str()).first;
  node = {.parent = &folder, .name = key, .order = ++nodesMade, .depth = folder.depth + 1};
  return node;
}

Tree::Node *Tree::find(llvm::StringRef path, Lookup lookup) const {
  Node *at = root.get();
  llvm::SmallVector<llvm::StringRef> pending{path}; // The rest of the path, and of each link in it.
  for (unsigned links = 0; !pending.empty(); ++steps) {
    const auto [name, rest] = pending.pop_back_val().split('/');
    if (!rest.empty())
      pending.push_back(rest);
    if (at->entry.kind != PackageEntry::Folder)
      return nullptr;
    if (name == ".." && at->parent)
      at = at->parent;
    if (name.empty() || name == "." || name == "..")
      continue;
    const auto found = at->children.find(name);
    Node *child = found == at->children.end() ? nullptr : &found->second;
    if (lookup == MakeFolders && (!child || child->entry.kind == PackageEntry::File))
      child = at->depth < kMaxFolderDepth ? &replaceChild(*at, name) : nullptr;
    if (!child)
      return nullptr;
    if (child->entry.kind != PackageEntry::Link || (lookup == KeepLastLink && pending.empty())) {
      at = child;
      continue;
    }
    if (++links > kMaxLinksInPath)
      return nullptr;
    pending.push_back(child->entry.target);
    if (child->entry.target.starts_with('/'))
      at = root.get();
  }
  return at;
}

llvm::Error Tree::add(PackageEntry entry) {
  const auto [folderPath, name] = folderAndName(entry.name);
  if (entry.kind != PackageEntry::File && (name.empty() || name == "." || name == ".."))
    return llvm::Error::success();
  if (entry.kind == PackageEntry::HardLink) {
    const Node *twin = find(entry.target, KeepLastLink);
    const bool isKept = twin && twin->entry.kind != PackageEntry::Folder;
    entry.kind = isKept ? twin->entry.kind : PackageEntry::Other;
    entry.target = isKept ? twin->entry.target : "";
    entry.contents = isKept ? twin->entry.contents : Contents();
  }
  Node *folder = find(folderPath, MakeFolders);
  if (!folder)
    return fail("the path {0} has a loop of links, or more than {1} folders", entry.name,
                kMaxFolderDepth);
  if (nodesMade > kMaxPackageEntries || steps > kMaxLookupSteps)
    return fail("it has more entries than the limit of {0}", grouped(kMaxPackageEntries));
  const auto old = folder->children.find(name);
  const bool exists = old != folder->children.end();
  if (entry.kind == PackageEntry::Other) {
    if (exists)
      folder->children.erase(old);
  } else if (!exists || entry.kind != PackageEntry::Folder ||
             old->second.entry.kind != PackageEntry::Folder) {
    Node &node = replaceChild(*folder, name);
    node.entry = std::move(entry);
  }
  return llvm::Error::success();
}

llvm::Error Tree::addPackage(std::vector<PackageEntry> entries) {
  for (PackageEntry &entry : entries)
    KL_CHECK(add(std::move(entry)));
  return llvm::Error::success();
}

llvm::Error Tree::addLayer(std::vector<PackageEntry> entries) {
  // A folder of this layer takes the place of a link, so a whiteout in it must not follow that.
  for (const PackageEntry &entry : entries)
    if (entry.kind == PackageEntry::Folder)
      KL_CHECK(add(entry));
  const auto isWhiteout = [](const PackageEntry &entry) {
    return folderAndName(entry.name).second.starts_with(kWhiteout);
  };
  for (const PackageEntry &entry : llvm::make_filter_range(entries, isWhiteout)) {
    const auto [folderPath, name] = folderAndName(entry.name);
    Node *folder = steps > kMaxLookupSteps ? nullptr : find(folderPath, Follow);
    if (folder && name == ".wh..wh..opq")
      folder->children.clear();
    else if (folder)
      folder->children.erase(name.drop_front(kWhiteout.size()).str());
  }
  if (steps > kMaxLookupSteps)
    return fail("it has more entries than the limit of {0}", grouped(kMaxPackageEntries));
  std::erase_if(entries, isWhiteout);
  return addPackage(std::move(entries));
}

void Tree::forEachNode(const Node &node, llvm::function_ref<void(const Node &)> visit) {
  visit(node);
  for (const Node &child : llvm::make_second_range(node.children))
    forEachNode(child, visit);
}

std::vector<Tree::File> Tree::files() const {
  std::map<uint32_t, File> ordered;
  forEachNode(*root, [&](const Node &node) {
    const bool isLink = node.entry.kind == PackageEntry::Link;
    const Node *file = isLink && steps <= kMaxLookupSteps ? find(node.path(), Follow) : &node;
    if (file && file->entry.kind == PackageEntry::File)
      ordered[node.order] = {node.path(), node.entry.name, file->entry.contents, isLink};
  });
  return {llvm::make_second_range(ordered).begin(), llvm::make_second_range(ordered).end()};
}

std::vector<std::string> Tree::folders() const {
  std::vector<std::string> paths;
  forEachNode(*root, [&](const Node &node) {
    if (!node.children.empty())
      paths.push_back(node.path());
  });
  return paths;
}

std::optional<std::string> Tree::realPath(const std::string &path) const {
  const Node *node = find(path, Follow);
  return node ? std::optional(node->path()) : std::nullopt;
}

std::vector<std::string> Tree::list(const std::string &folder) const {
  std::vector<std::string> names;
  if (const Node *node = find(folder, Follow))
    llvm::append_range(names, llvm::make_first_range(node->children));
  return names;
}

llvm::Expected<Contents> Tree::open(const std::string &path) const {
  const Node *node = find(path, Follow);
  if (!node || node->entry.kind != PackageEntry::File)
    return fail("it is missing, or is not the kind of file that it should be");
  return node->entry.contents;
}

std::string Tree::variable(const std::string &name) const {
  for (llvm::StringRef setting : llvm::reverse(environment))
    if (setting.consume_front(name + "="))
      return setting.str();
  return "";
}

} // namespace kernlink::input
