#include "prune/packages/record.h"

#include "packing/rope.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

namespace kernlink::prune {
namespace {

/// In the URL-safe form of Base64, without padding.
std::string recordDigest(ByteView contents) {
  llvm::SHA256 hash;
  llvm::cantFail(packing::Rope(contents).forEachChunk([&](ByteView chunk) {
    hash.update(chunk.text());
    return llvm::Error::success();
  }));
  std::string digest = llvm::encodeBase64(hash.final());
  std::ranges::replace(digest, '+', '-');
  std::ranges::replace(digest, '/', '_');
  std::erase(digest, '=');
  return digest;
}

std::string csvQuoted(llvm::StringRef field) {
  return '"' + llvm::join(llvm::split(field, '"'), "\"\"") + '"';
}

} // namespace

llvm::Expected<std::string> updatedRecord(llvm::StringRef record, llvm::StringRef name,
                                          ByteView contents) {
  const std::string quotedName = csvQuoted(name);
  std::string fields;
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(record, '\n')) {
    const llvm::StringRef path = line.rsplit(',').first.rsplit(',').first;
    if (path != name && path != quotedName) {
      lines.push_back(line.str());
      continue;
    }
    if (fields.empty())
      fields = format(",sha256={0},{1}", recordDigest(contents), contents.size());
    lines.push_back(path.str() + fields + (line.ends_with("\r") ? "\r" : ""));
  }
  if (fields.empty())
    return fail("damaged package: its RECORD does not list {0}", name);
  return llvm::join(lines, "\n");
}

std::string recordWithout(llvm::StringRef record, llvm::ArrayRef<llvm::StringRef> names) {
  llvm::StringSet<> paths;
  for (const llvm::StringRef name : names) {
    paths.insert(name);
    paths.insert(csvQuoted(name));
  }
  std::vector<llvm::StringRef> lines;
  for (const llvm::StringRef line : llvm::split(record, '\n'))
    if (!paths.contains(line.rsplit(',').first.rsplit(',').first))
      lines.push_back(line);
  return llvm::join(lines, "\n");
}

} // namespace kernlink::prune
