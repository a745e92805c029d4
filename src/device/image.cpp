#include "device/image.h"

#include "device/cubin.h"
#include "device/formats.h"
#include "device/unpacker.h"
#include "formats/elf.h"

#include <llvm/BinaryFormat/Magic.h>

namespace kernlink::device {
namespace {

using model::ImageKind;

ByteView withoutPadding(ByteView ptx) {
  llvm::StringRef text = ptx.text().rtrim('\0');
  text.consume_front("\xef\xbb\xbf");
  return ByteView(text);
}

llvm::Expected<model::Target> targetOf(ByteView bytes) {
  switch (kindOf(bytes)) {
  case ImageKind::Cubin:
    return cubinTarget(bytes);
  case ImageKind::Ptx:
    return ptxTarget(bytes);
  case ImageKind::CodeObject:
    return codeObjectTarget(bytes);
  default:
    return fail(model::Cause::UnknownPacking);
  }
}

void shareStoredBytes(model::Image &image) {
  double codeBytes = 0;
  for (const model::Kernel &kernel : image.kernels)
    codeBytes += kernel.codeBytes;
  const double ratio = static_cast<double>(std::min<uint64_t>(image.storedBytes, UINT32_MAX)) /
                       std::max(codeBytes, 1.0);
  for (model::Kernel &kernel : image.kernels)
    kernel.storedBytes = static_cast<uint32_t>(kernel.codeBytes * ratio);
}

} // namespace

ImageKind kindOf(ByteView bytes) {
  const std::optional<elf::Header> header = elf::header(bytes);
  if (!header)
    return isPtx(bytes) ? ImageKind::Ptx : ImageKind::Unknown;
  if (header->e_machine == llvm::ELF::EM_CUDA)
    return ImageKind::Cubin;
  return header->e_machine == llvm::ELF::EM_AMDGPU ? ImageKind::CodeObject : ImageKind::Unknown;
}

Entry entryFor(ByteView bytes, const model::Target &target) {
  ImageKind kind = kindOf(bytes);
  if (kind == ImageKind::Unknown && target.processor == "amdgcnspirv")
    kind = ImageKind::SpirV;
  else if (kind == ImageKind::Unknown &&
           llvm::identify_magic(bytes.text()) == llvm::file_magic::bitcode)
    kind = ImageKind::LinkTimeIr;
  Entry entry{.declared = {.kind = kind,
                           .target = target,
                           .range = {0, bytes.size()},
                           .storedBytes = bytes.size()},
              .payload = bytes};
  entry.declared.target.isVirtual = kind == ImageKind::Ptx;
  return entry;
}

llvm::Expected<Entry> bareEntry(ByteView bytes) {
  KL_TRY(const model::Target target, targetOf(bytes));
  return entryFor(bytes, target);
}

llvm::Expected<std::string> contents(const Entry &entry) {
  KL_TRY(Unpacker unpacker, Unpacker::open(entry));
  KL_TRY(const ByteView bytes, unpacker.all());
  return (entry.declared.kind == ImageKind::Ptx ? withoutPadding(bytes) : bytes).text().str();
}

model::Image read(const Entry &entry, model::NamePool &names, Depth depth) {
  return SiblingReader(names).read(entry, depth);
}

llvm::Error SiblingReader::readInto(model::Image &image, const Entry &entry, Depth depth) {
  switch (image.kind) {
  case ImageKind::LinkTimeIr:
    return fail(model::Cause::DeviceIr);
  case ImageKind::SpirV:
    return fail(model::Cause::SpirV);
  case ImageKind::Unknown:
    return fail(model::Cause::UnknownImage);
  default:
    break;
  }
  KL_TRY(Unpacker unpacker, Unpacker::open(entry));
  if (image.kind == ImageKind::Cubin && depth == Depth::Tables &&
      readCubinPrefix(unpacker, names, image, tableBytes))
    return llvm::Error::success();
  KL_TRY(const ByteView bytes,
         image.kind == ImageKind::Cubin ? unpacker.allForLookup() : unpacker.all());
  if (image.kind == ImageKind::Cubin)
    return readCubin(bytes, depth, names, image);
  if (image.kind != ImageKind::Ptx)
    return readCodeObject(bytes, names, image);
  if (const std::string refusal = refusedPtxBytes(bytes.text().rtrim('\0')); !refusal.empty())
    image.refusal = names.intern(refusal);
  return readPtx(withoutPadding(bytes), depth, names, image);
}

model::Image SiblingReader::read(const Entry &entry, Depth depth) {
  model::Image image = entry.declared;
  if (llvm::Error error = readInto(image, entry, depth)) {
    image = entry.declared;
    image.unread = unreadOf(std::move(error));
  }
  shareStoredBytes(image);
  image.kernels.shrink_to_fit();
  image.variables.shrink_to_fit();
  return image;
}

} // namespace kernlink::device
