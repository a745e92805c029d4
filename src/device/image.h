// Bytes -> model::Image, for one image. Entries can be read on any thread, so that only one
// decompressed image is held for each.
#pragma once

#include "model/image.h"
#include "support/byte_view.h"

namespace kernlink::device {

/// A stored image, not yet read.
struct Entry {
  model::Image declared; ///< What its image set says of it.
  ByteView payload;      ///< Compressed if `unpackedBytes` is not 0.
  uint64_t unpackedBytes = 0;
};

/// Cubin, PTX or code object if `bytes` start like one, and otherwise Unknown.
model::ImageKind kindOf(ByteView bytes);

/// An entry for uncompressed `bytes`, of the kind that they turn out to be.
Entry entryFor(ByteView bytes, const model::Target &target);

/// The same for a bare image, which has to name its own target.
llvm::Expected<Entry> bareEntry(ByteView bytes);

/// The image's own bytes: decompressed, and for PTX without the NULs that follow it.
llvm::Expected<std::string> contents(const Entry &entry);

enum class Depth : uint8_t {
  /// Judges no body of a cubin or of PTX. It may stop decompressing a cubin after its tables, and
  /// leave its `sharedBytes` at 0.
  Tables,
  Everything,
};

/// Never fails: the reason goes into `Image::unread`.
model::Image read(const Entry &entry, model::NamePool &names, Depth depth = Depth::Everything);

/// The same for images of one module, in turn. Their tables are of like size, so each cubin tells
/// how far to decompress the next.
class SiblingReader {
public:
  explicit SiblingReader(model::NamePool &names) : names(names) {}

  model::Image read(const Entry &entry, Depth depth);

private:
  llvm::Error readInto(model::Image &image, const Entry &entry, Depth depth);

  model::NamePool &names;
  uint64_t tableBytes = 0;
};

} // namespace kernlink::device
