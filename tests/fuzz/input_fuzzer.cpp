// Packages and container images. A tar header has a checksum, which stops most mutations, so any
// other input is read as a list of layers, in the notation of tests/lit/input/Inputs/images.py.
#include "fuzz.h"
#include "inspect/input/input.h"
#include "inspect/input/tree.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::fuzz {
namespace {

using input::PackageEntry;

class Reader final : public input::Visitor {
public:
  bool wants(ByteView start) const override { return start.size() % 8 != 7; }

  void runAll(const input::Path & /*path*/, uint64_t /*bytes*/,
              llvm::ArrayRef<std::function<void()>> tasks) override {
    for (const std::function<void()> &task : tasks)
      task();
  }

  void visit(const input::Path &path, llvm::ArrayRef<input::Member> members) override {
    require(path.files != input::disk());
    for (const input::Member &member : members)
      lastByte = member.bytes.empty() ? '\0' : member.bytes.text().back();
  }

  void reject(const input::Path & /*path*/, std::string cause) override { require(!cause.empty()); }

private:
  volatile char lastByte = 0;
};

PackageEntry entryOf(llvm::StringRef word) {
  for (const auto &[sign, kind] :
       {std::pair("->", PackageEntry::Link), std::pair("=>", PackageEntry::HardLink),
        std::pair("=", PackageEntry::File)})
    if (const auto [name, target] = word.split(sign); !name.empty() && !target.empty())
      return {kind, name.str(), target.str(), {ByteView(target)}};
  return {word.ends_with('/') ? PackageEntry::Folder : PackageEntry::Other, word.str()};
}

/// Whatever the layers do, each file that is listed is the one that its path leads to.
void stack(llvm::StringRef layers) {
  input::Tree tree;
  for (const llvm::StringRef layer : llvm::split(layers, ';')) {
    std::vector<PackageEntry> entries;
    for (const llvm::StringRef word : llvm::split(layer, ' '))
      entries.push_back(entryOf(word));
    if (llvm::errorToBool(tree.addLayer(std::move(entries))))
      return;
  }
  for (const input::Tree::File &file : tree.files()) {
    // A file with such a name is kept so that it is judged, though no path can lead to it.
    if (llvm::is_contained({"", ".", ".."},
                           llvm::StringRef(file.path).substr(file.path.rfind('/') + 1)))
      continue;
    const auto opened = llvm::expectedToOptional(tree.open(file.path));
    require(opened && opened->bytes.data() == file.contents.bytes.data());
    require(file.isLink || tree.realPath(file.path) == file.path);
  }
}

} // namespace

void inputTarget(ByteView bytes) {
  if (input::isPackage(bytes)) {
    Reader reader;
    input::walk({"input", "input", true}, bytes, reader);
  } else {
    stack(bytes.text().take_front(1024));
  }
}

} // namespace kernlink::fuzz
