#pragma once

#include "host/recover.h"
#include "inspect/scan/image_reader.h"
#include "inspect/scan/kpack_shelf.h"

#include <map>

namespace kernlink::scan {

/// Reads one host file, kpack archive or bare image. Wait for the queue after each of the first two
/// steps.
class BinaryScan {
public:
  BinaryScan(ByteView bytes, const Options &options, model::NamePool &names, WorkQueue &queue)
      : bytes(bytes), options(options), names(names), queue(queue) {}

  /// Recovers the host side, and finds and reads the images, side by side. An error means that
  /// nothing can be read. `isNamed` makes one of a file that is no binary at all.
  llvm::Error start(bool isNamed, bool meetsOtherFiles);
  /// Reads the images that only the host side could show to matter.
  void followRegistrations();
  /// The same for those in kpack archives, which are looked for from the file's `path`.
  void followKpackReferences(KpackShelf &shelf, const input::Path &path);
  model::Binary finish();

private:
  llvm::Error startBareImages();
  llvm::Error startKpackArchive();
  llvm::Error startHostFile(bool meetsOtherFiles);
  void readLinkRecords();
  llvm::Error addBundleSections();
  Found &add(model::Location location, llvm::Expected<packing::ImageSet> set);
  void addKpackEntry(model::Module module, llvm::StringRef name, std::vector<device::Entry> images);

  ImageReader reader() { return {options, names, queue}; }

  ByteView bytes;
  const Options &options;
  model::NamePool &names;
  WorkQueue &queue;

  std::optional<host::HostFile> file;
  model::Binary binary;
  host::HostSide host;
  std::mutex mutex;
  std::multimap<uint64_t, Found> sets; ///< By offset in the file.
  std::deque<Found> kpackEntries;
};

} // namespace kernlink::scan
