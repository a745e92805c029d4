#pragma once

#include "packing/image_set.h"
#include "packing/rope.h"
#include "prune/job.h"
#include "support/byte_writing.h"

#include <deque>

namespace kernlink::prune {

using packing::Rope;

/// Call it on each image that stays while others go, once it has been read whole.
llvm::Error checkIsSound(const model::Image &image);

/// A module with its stored images at hand. Reading every image would take longer than all the
/// rest of a run, so each is read into the module only once something depends on it.
class OpenModule {
public:
  /// `file` holds the module's images. All arguments must outlive the result.
  static llvm::Expected<OpenModule> open(model::Module &module, ByteView file, const Job &job,
                                         model::NamePool &names);

  /// Whether it is a fat binary or a bundle, and we know what each entry is.
  bool isUnderstood() const;
  /// Whether its images are known to hold no kernel and no variable.
  bool isEmpty();

  /// Changes the module's images to what the output will have.
  llvm::Error compilePtx();

  /// Fails if a named GPU would use an image that is damaged.
  llvm::Expected<Selection> select();
  /// A hash of what each named GPU picks.
  llvm::Expected<uint64_t> hashOfPicks() const;
  /// The set with only these images, or nothing if that is the set as it is.
  llvm::Expected<std::optional<Rope>> repack(const Selection &selection, Tally &tally);

private:
  OpenModule(model::Module &module, ByteView bytes, const Job &job, model::NamePool &names)
      : module(module), bytes(bytes), job(job), names(names) {}

  void add(const device::Entry &entry, ByteView set);
  void read(size_t index);
  void planCompression(llvm::ArrayRef<size_t> kept);
  bool changesCompression(size_t index) const;
  llvm::Expected<std::optional<Rope>> repackFatBinary(llvm::ArrayRef<size_t> kept, Tally &tally);
  llvm::Expected<std::optional<Rope>> repackBundle(llvm::ArrayRef<size_t> kept, Tally &tally);

  struct Stored {
    device::Entry entry;
    ByteView withHeader; ///< In a fat binary.
    bool isRead = false;
  };

  model::Module &module;
  ByteView bytes;
  const Job &job;
  model::NamePool &names;
  packing::ImageSet set;
  std::vector<Stored> images; ///< Those of `set`, then those that we compiled.
  std::deque<std::string> compiled;
};

} // namespace kernlink::prune
