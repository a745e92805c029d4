#include "inspect/scan/binary_scan.h"

#include "formats/signatures.h"
#include "inspect/scan/foreign.h"
#include "inspect/scan/image_sets.h"
#include "inspect/scan/linked_runtime.h"
#include "inspect/scan/load_fault.h"
#include "packing/bundle.h"
#include "record/note.h"
#include "support/text.h"
#include "support/unread.h"

namespace kernlink::scan {

llvm::Error BinaryScan::start(bool isNamed, bool meetsOtherFiles) {
  if (packing::identify(bytes))
    return startBareImages();
  if (bytes.startsWith(kKpackMagic))
    return startKpackArchive();
  if (const std::optional<model::Cause> kind = foreignKind(bytes))
    return isNamed || mentionsGpuCode(bytes) ? fail(*kind) : llvm::Error::success();
  if (host::HostFile::isOne(bytes)) {
    llvm::Error error = host::HostFile::open(bytes).moveInto(file);
    if (!error)
      return startHostFile(meetsOtherFiles);
    // Much else starts as a Windows file does, and Python's packages bring some for other CPUs.
    if (isNamed || bytes.startsWith(kElfMagic) || mentionsGpuCode(bytes))
      return error;
    llvm::consumeError(std::move(error));
  }
  if (!isNamed)
    return llvm::Error::success();
  return bytes.empty() ? fail({model::Cause::NotABinary, "the file is empty"})
                       : fail(model::Cause::NotABinary);
}

llvm::Error BinaryScan::startBareImages() {
  ImageReader images = reader();
  for (uint64_t at = 0; (at = bytes.text().find_first_not_of('\0', at)) < bytes.size();) {
    llvm::Expected<packing::ImageSet> set = splitHeaders(bytes.from(at));
    if (!set && at == 0)
      return set.takeError();
    const uint64_t size = set ? set->size : bytes.size();
    Found &found = add({.kind = model::Location::BareFile, .range = {at}}, std::move(set));
    if (options.readsImages)
      images.read(found, false);
    at += size;
  }
  return llvm::Error::success();
}

llvm::Error BinaryScan::startKpackArchive() {
  KL_TRY(packing::KpackArchive archive, packing::readKpackArchive(bytes));
  for (auto &[name, images] : archive)
    addKpackEntry({}, name, std::move(images));
  return llvm::Error::success();
}

llvm::Error BinaryScan::startHostFile(bool meetsOtherFiles) {
  if (const std::optional<model::Cause> reason = hiddenRegistration(bytes, file->sections))
    return fail(*reason);
  binary.isLinked = file->traits.isLinked;
  binary.cpu = file->cpu();
  binary.system = file->traits.system;
  binary.soname = file->soname;
  KL_CHECK(addBundleSections());
  if (options.linksFiles && file->hasSection(record::kNoteSection))
    readLinkRecords();

  if (host::hasRegistration(file->sections))
    queue.add([this, meetsOtherFiles] {
      host = host::recover(
          *file,
          {options.followsLaunches, meetsOtherFiles, std::bind_front(&WorkQueue::share, &queue)},
          names);
    });
  // kpack cuts whole pages out of .hip_fatbin, and leaves the ends.
  const bool isEmptied = file->hasSection(kKpackSection);
  for (const elf::Section &section : file->sections) {
    if (!mayHoldImageSets(section) || section.bytes.empty() ||
        (isEmptied && section.name == kHipImageSection))
      continue;
    const auto search = [this, &section] {
      ImageReader images = reader();
      findImageSets(section, [&](uint64_t at, llvm::Expected<packing::ImageSet> set) {
        const uint64_t offset = section.bytes.data() - bytes.data() + at;
        Found &found =
            add({model::Location::Section, section.name.str(), at, {offset}}, std::move(set));
        found.awaitsLink = !binary.isLinked && section.name == kOffloadImageSection;
        if (binary.isLinked && section.name == kLinkInputSection)
          found.module.loading = model::Loading::LinkInput;
        else if (options.readsImages)
          images.read(found, section.name == kCudaImageSection);
      });
    };
    // Objects have thousands of tiny sections, which are not worth a task each.
    if (section.bytes.size() < 4096)
      search();
    else
      queue.add(search);
  }
  return llvm::Error::success();
}

void BinaryScan::readLinkRecords() {
  if (llvm::Expected<record::Records> records = record::readRecords(bytes))
    binary.records = std::make_shared<const record::Records>(std::move(*records));
  else
    binary.unchecked.emplace_back(model::Cause::UnreadLinkRecord,
                                  llvm::toString(records.takeError()));
}

llvm::Error BinaryScan::addBundleSections() {
  packing::ImageSet set;
  uint64_t offset = 0;
  for (const elf::Section &section : file->sections) {
    llvm::StringRef id = section.name;
    if (!id.consume_front(kBundleMagic) || section.bytes.empty())
      continue;
    KL_TRY(std::optional<device::Entry> entry, packing::bundleEntry(id, section.bytes));
    if (entry) {
      set.entries.push_back(std::move(*entry));
      offset = section.bytes.data() - bytes.data();
    }
  }
  if (!set.entries.empty()) {
    Found &found =
        add({.kind = model::Location::BundleSections, .range = {offset}}, std::move(set));
    found.awaitsLink = true;
    if (options.readsImages)
      reader().read(found, false);
  }
  return llvm::Error::success();
}

Found &BinaryScan::add(model::Location location, llvm::Expected<packing::ImageSet> set) {
  const uint64_t offset = location.range.offset;
  Found found{.module = {.location = std::move(location)}};
  if (set) {
    found.bytes = ByteView(bytes.text().substr(offset, set->size));
    found.module.location.range.size = found.bytes.size();
    found.entries = std::move(set->entries);
    for (const device::Entry &entry : found.entries)
      found.module.images.push_back(entry.declared);
  } else {
    found.error = unreadOf(set.takeError());
  }
  const std::scoped_lock lock(mutex);
  // Only overlapping sections put two image sets at one offset. Each then keeps a place.
  return sets.emplace(offset, std::move(found))->second;
}

void BinaryScan::addKpackEntry(model::Module module, llvm::StringRef name,
                               std::vector<device::Entry> images) {
  module.location = {.kind = model::Location::KpackEntry, .section = name.str()};
  for (const device::Entry &entry : images)
    module.images.push_back(entry.declared);
  Found &found = kpackEntries.emplace_back(Found{std::move(module), std::move(images)});
  if (options.readsImages)
    reader().read(found, false);
}

void BinaryScan::followKpackReferences(KpackShelf &shelf, const input::Path &path) {
  std::map<const char *, KpackShelf::Selection> selections;
  const auto selectionFor = [&](const host::KpackKey &key) -> const KpackShelf::Selection & {
    const auto [known, isNew] = selections.try_emplace(key.reference.data());
    if (isNew) {
      known->second = shelf.select(key.reference, path);
      llvm::append_range(host.unchecked, known->second.unread);
    }
    return known->second;
  };
  for (host::HostModule &recovered : host.modules) {
    if (!recovered.kpack)
      continue;
    const KpackShelf::Selection &selection = selectionFor(*recovered.kpack);
    const std::string name = selection.reference.entryName(recovered.kpack->index);
    std::vector<device::Entry> images = selection.imagesOf(name);
    recovered.module.areImagesKnown = selection.unread.empty() && !images.empty();
    if (selection.unread.empty())
      recovered.module.kpack = selection.search;
    addKpackEntry(std::move(recovered.module), name, std::move(images));
  }
  const bool registersAny = std::erase_if(
      host.modules, [](const auto &recovered) { return recovered.kpack.has_value(); });
  // After -fgpu-rdc, one of many wrappers is registered for all, and only it has an entry.
  for (const host::KpackKey &key : host.unregisteredKeys)
    if (const KpackShelf::Selection &selection = selectionFor(key);
        !registersAny || !selection.imagesOf(selection.reference.entryName(key.index)).empty())
      host.unregisteredOffsets.emplace_back();
}

void BinaryScan::followRegistrations() {
  ImageReader images = reader();
  std::map<uint64_t, const model::Module *> registered;
  for (const host::HostModule &recovered : host.modules) {
    if (!recovered.imagesOffset)
      continue;
    const uint64_t offset = *recovered.imagesOffset;
    registered[offset] = &recovered.module;
    const auto after = sets.upper_bound(offset);
    if (after != sets.begin()) {
      auto &[start, found] = *std::prev(after);
      if (start == offset && found.module.loading == model::Loading::LinkInput &&
          options.readsImages)
        images.read(found, false);
      if (start == offset || offset - start < found.bytes.size())
        continue;
    }
    images.read(add({.kind = model::Location::PointedTo, .range = {offset}},
                    splitHeaders(bytes.from(offset))),
                false);
  }
  for (const std::optional<uint64_t> offset : host.unregisteredOffsets)
    if (const auto found = sets.find(offset.value_or(UINT64_MAX)); found != sets.end())
      images.read(found->second, false);
  for (auto &[offset, found] : sets)
    images.settle(found, registered[offset]);
}

model::Binary BinaryScan::finish() {
  binary.nullLaunches = std::move(host.nullLaunches);
  binary.launches = std::move(host.launches);
  binary.strayAddresses = std::move(host.strayAddresses);
  binary.asksAboutGpu = host.asksAboutGpu;
  binary.linkage.functions = std::move(host.sharedFunctions);
  binary.deviceLink = std::move(host.deviceLink);
  binary.unresolvedCalls = host.unresolvedCalls;
  llvm::append_range(binary.unchecked, host.unchecked);
  const auto matters = [&](std::optional<uint64_t> offset) {
    const auto found = sets.find(offset.value_or(UINT64_MAX));
    return found == sets.end() ||
           llvm::any_of(found->second.module.images, [](const model::Image &image) {
             return !image.kernels.empty() || !image.variables.empty();
           });
  };
  if (const uint64_t count = llvm::count_if(host.unregisteredOffsets, matters))
    binary.unchecked.emplace_back(model::Cause::UnregisteredModules,
                                  "no constructor was seen to register " +
                                      counted(count, "module"));
  for (host::HostModule &recovered : host.modules) {
    const auto found =
        recovered.imagesOffset
            ? sets.find(*recovered.imagesOffset)
            : std::ranges::find_if(sets, [](const auto &entry) { return entry.second.awaitsLink; });
    if (found == sets.end()) {
      if (recovered.imagesOffset)
        binary.unchecked.emplace_back(model::Cause::OverlappingImages);
      recovered.module.areImagesKnown = false;
      binary.modules.push_back(std::move(recovered.module));
      continue;
    }
    recovered.module.location = std::move(found->second.module.location);
    recovered.module.images = std::move(found->second.module.images);
    found->second.module = std::move(recovered.module);
    found->second.awaitsLink = false;
  }
  for (auto &[offset, found] : sets) {
    if (found.error) {
      if (const std::string place = found.module.location.text(); !place.empty())
        found.error->text.insert(0, place + ": ");
      binary.unchecked.push_back(std::move(*found.error));
      found.module.areImagesKnown = false;
    }
    binary.modules.push_back(std::move(found.module));
  }
  for (Found &found : kpackEntries)
    binary.modules.push_back(std::move(found.module));
  if (binary.isLinked && !binary.modules.empty()) {
    binary.runtime = linkedRuntime(binary, *file);
    binary.linkage.fault = loadFault(bytes);
    binary.linkage.isProgram = file->traits.isProgram;
  }
  return std::move(binary);
}

} // namespace kernlink::scan
