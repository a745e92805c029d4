#pragma once

#include "inspect/scan/scan.h"
#include "inspect/scan/work_queue.h"

namespace kernlink::scan {

/// An image set, as a module that is not yet matched with a registration.
struct Found {
  model::Module module;
  std::vector<device::Entry> entries = {};
  ByteView bytes = {};
  bool awaitsLink = false; ///< In an object, where the host side cannot point to it yet.
  std::optional<model::Unread> error = {};
  bool isRead = false;
  std::vector<size_t> skimmed = {}; ///< The images that the focus has not had read whole.
};

/// Queues the reading of images. Neighbours share a task, and so the cost of queueing and paging.
/// The last task is queued when the reader goes.
class ImageReader {
public:
  ImageReader(const Options &options, model::NamePool &names, WorkQueue &queue)
      : options(options), names(names), queue(queue) {}
  ImageReader(const ImageReader &) = delete;
  ~ImageReader() { flush(); }

  /// With `maySkim`, the images that no GPU of the focus picks are only skimmed.
  void read(Found &found, bool maySkim);

  /// Once that is done: reads those whole too, if an answer rests on them. `registered` is null for
  /// a module that is loaded by hand.
  void settle(Found &found, const model::Module *registered);

private:
  void add(Found &found, size_t index, device::Depth depth);
  void flush();

  const Options &options;
  model::NamePool &names;
  WorkQueue &queue;
  std::vector<std::tuple<Found *, size_t, device::Depth>>
      batch; ///< Each with the index of an image.
  uint64_t batchWork = 0;
};

} // namespace kernlink::scan
