// kpack's references and archives, and the search that leads from one to the other.
#include "formats/signatures.h"
#include "fuzz.h"
#include "inspect/scan/kpack_shelf.h"

namespace kernlink::fuzz {
namespace {

/// Has the input under every path.
class OneFile final : public input::FileSystem {
public:
  explicit OneFile(ByteView bytes) : bytes(bytes) {}

  std::optional<std::string> realPath(const std::string &path) const override { return path; }
  std::vector<std::string> list(const std::string & /*folder*/) const override {
    return {"blas_lib_gfx90a.kpack", "blas_lib_gfx942.kpack", "gfx942", ""};
  }
  llvm::Expected<input::Contents> open(const std::string & /*path*/) const override {
    return input::Contents{bytes};
  }
  std::string variable(const std::string & /*name*/) const override { return ""; }

private:
  ByteView bytes;
};

} // namespace

/// The input is a reference, and then an archive.
void kpackTarget(ByteView bytes) {
  const ByteView archive = bytes.from(bytes.text().find(kKpackMagic));
  scan::KpackShelf shelf;
  const scan::KpackShelf::Selection selection =
      shelf.select(bytes, {.shown = "",
                           .relative = "",
                           .files = std::make_shared<OneFile>(archive),
                           .inFiles = "lib/libops.so"});
  model::NamePool names;
  for (const device::Entry &entry : selection.imagesOf(selection.reference.entryName(0))) {
    require(entry.payload.data() >= archive.data() &&
            archive.holds(entry.payload.data() - archive.data(), entry.payload.size()));
    require(device::read(entry, names).target.vendor == model::Vendor::Amd);
  }
}

} // namespace kernlink::fuzz
