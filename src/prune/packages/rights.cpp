#include "prune/packages/rights.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <linux/limits.h>
#include <map>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace kernlink::prune {
namespace {

/// Backward, so that "user." ones are set before an ACL can forbid that.
using Attributes = std::map<std::string, std::string, std::greater<>>;

llvm::Error cannotKeep(llvm::StringRef what) {
  const std::error_code error = llvm::errnoAsErrorCode();
  return fail("its {0} cannot be kept: {1}", what, error.message());
}

llvm::Expected<Attributes> attributesOf(int file) {
  Attributes attributes;
  if (flistxattr(file, nullptr, 0) == 0)
    return attributes;
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t namesSize = flistxattr(file, names.data(), names.size());
  if (namesSize < 0 && errno != ENOTSUP)
    return cannotKeep("extended attributes");
  for (const char *name = names.data(); *name; name += std::strlen(name) + 1) {
    const ssize_t size = fgetxattr(file, name, value.data(), value.size());
    if (size < 0)
      return cannotKeep(format("attribute {0}", name));
    attributes[name] = value.substr(0, size);
  }
  return attributes;
}

/// ACLs are in the namespace "system".
bool isAcl(const Attributes::value_type &attribute) {
  return attribute.first.starts_with("system.");
}

llvm::Error setAttributes(int file, const Attributes &wanted, bool isCopy) {
  KL_TRY(const Attributes inherited, attributesOf(file));
  for (const auto &attribute : inherited)
    if (attribute.first.starts_with("system.posix_acl") && !wanted.contains(attribute.first) &&
        fremovexattr(file, attribute.first.c_str()) != 0)
      return cannotKeep("ACL");
  for (const auto &attribute : wanted) {
    const auto &[name, value] = attribute;
    // Where a copy may not have the label of its original, the system has chosen one for it.
    if (std::ranges::count(inherited, attribute) == 0 &&
        fsetxattr(file, name.c_str(), value.data(), value.size(), 0) != 0 &&
        !(isCopy && name == "security.selinux"))
      return cannotKeep("attribute " + name);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error copyRights(int from, int to, bool isCopy) {
  constexpr auto kUnchanged = static_cast<uid_t>(-1);
  struct stat old{};
  struct stat now{};
  if (fstat(from, &old) != 0 || fstat(to, &now) != 0)
    return cannotKeep("mode");
  KL_TRY(const Attributes attributes, attributesOf(from));
  mode_t mode = old.st_mode & ALLPERMS;
  // A change of owner or group clears capabilities and set-ID bits, so it comes first.
  if (old.st_uid != now.st_uid && fchown(to, old.st_uid, kUnchanged) != 0) {
    if (!isCopy)
      return cannotKeep("owner");
    mode &= ~S_ISUID;
  }
  if (old.st_gid != now.st_gid && fchown(to, kUnchanged, old.st_gid) != 0) {
    if (!isCopy || llvm::any_of(attributes, isAcl))
      return cannotKeep("group");
    const mode_t ofEveryone = mode & mode >> 3 & S_IRWXO;
    mode = (mode & ~(S_ISGID | S_IRWXG | S_IRWXO)) | ofEveryone << 3 | ofEveryone;
  }
  KL_CHECK(setAttributes(to, attributes, isCopy));
  return fchmod(to, mode) == 0 ? llvm::Error::success() : cannotKeep("mode");
}

} // namespace kernlink::prune
