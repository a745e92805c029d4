// A program for the driver API, OptiX or Rust keeps its PTX as a string. Compilers keep strings
// that look much the same: a heading with `%d` in it, or a kernel that waits for its name. So a
// string counts only if it has a real target, reads to its end, and defines a kernel.
//
// Rust's strings have no NUL, and the next one follows at once. A module therefore ends with the
// last function before the first text that is no directive.
#include "inspect/scan/ptx_strings.h"

#include "device/ptx_lexer.h"

namespace kernlink::scan {
namespace {

struct PtxExtent {
  uint64_t size = 0; ///< Up to the end of the last function.
  uint64_t lookedAt = 0;
};

PtxExtent extentOf(llvm::StringRef text) {
  device::PtxLexer lexer(text);
  lexer.next();
  PtxExtent extent;
  bool startsStatement = false;
  bool isFunction = false;
  for (llvm::StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
    extent.lookedAt = token.begin() - text.begin();
    if (token == kPtxStart || (startsStatement && token != ";" && !token.starts_with(".")))
      return extent;
    isFunction |= token == ".entry" || token == ".func";
    startsStatement = token == ";" || token == "{";
    if (token == "{") {
      const std::optional<llvm::StringRef> body = lexer.block();
      if (!body)
        break;
      if (isFunction)
        extent.size = body->end() + 1 - text.begin();
    }
    isFunction &= !startsStatement;
  }
  return {extent.size, text.size()};
}

/// PTX lets a name start with `%` or `$`, but there it is a slot of a template.
bool hasRealName(const model::Kernel &kernel) {
  return !kernel.name.view().starts_with('$') && !llvm::StringRef(kernel.name.view()).contains('%');
}

} // namespace

std::optional<packing::ImageSet> PtxStrings::moduleAt(uint64_t offset) {
  constexpr uint64_t kHeadingBytes = 256;
  if (offset < lookedAt || !packing::identify(ByteView(section.substr(offset, kHeadingBytes))))
    return std::nullopt;
  if (offset >= stringEnd)
    stringEnd = std::min(section.find('\0', offset), section.size());
  const PtxExtent extent = extentOf(section.slice(offset, stringEnd));
  lookedAt = offset + extent.lookedAt;
  std::optional<packing::ImageSet> set =
      llvm::expectedToOptional(packing::split(ByteView(section.substr(offset, extent.size))));
  if (!set)
    return std::nullopt;
  model::NamePool names;
  const model::Image image = device::read(set->entries[0], names, device::Depth::Tables);
  if (image.unread || image.kernels.empty() || !llvm::all_of(image.kernels, hasRealName))
    return std::nullopt;
  return set;
}

} // namespace kernlink::scan
