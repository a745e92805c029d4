#include "bind/read/module.h"

#include "bind/read/image_details.h"
#include "bind/read/symbol.h"
#include "device/image.h"
#include "formats/elf.h"
#include "packing/bundle.h"
#include "packing/fat_binary.h"
#include "support/demangle.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlink::bind {
namespace {

using model::ParameterKind;

struct LoadedImage {
  std::string origin; ///< "a.fatbin (sm_90)", for messages.
  model::Image image;
  std::string contents;
  ImageDetails details;
  bool isPacked = false; ///< Its fat binary is copied whole, compression included.
};

struct LoadedInputs {
  model::NamePool names;
  std::vector<LoadedImage> images;
  std::vector<llvm::StringRef> fatBinaries;
};

/// An editor's line ends must not change the image.
std::string cleanPtx(llvm::StringRef text) {
  std::string clean = llvm::join(llvm::to_vector(llvm::split(text, "\r\n")), "\n");
  std::ranges::replace(clean, '\r', '\n');
  return clean;
}

llvm::Expected<LoadedImage> loadImage(const device::Entry &entry, bool isPacked,
                                      model::NamePool &names) {
  LoadedImage loaded{"", device::read(entry, names), "", {}, isPacked};
  const model::Image &image = loaded.image;
  if (image.unread)
    return fail("{0}", image.unread->text);
  if (image.relocatable)
    return fail("the {0} code is relocatable, so no driver loads it; device-link it first",
                image.target.name());
  KL_TRY(loaded.contents, device::contents(entry));
  if (image.kind == model::ImageKind::Ptx)
    loaded.contents = cleanPtx(loaded.contents);
  if (!image.refusal.empty()) {
    // A fat binary is copied as it is, so only bare PTX gains from being cleaned.
    const model::Name refusal =
        isPacked ? image.refusal
                 : device::read(device::entryFor(ByteView(loaded.contents), image.target), names)
                       .refusal;
    if (!refusal.empty())
      return fail("no driver compiles this PTX: {0}", refusal.view());
  }
  KL_TRY(loaded.details, readDetails(image.kind, loaded.contents));
  return loaded;
}

llvm::Error loadInput(const Input &input, LoadedInputs &loaded) {
  const ByteView bytes(input.bytes);
  if (bytes.empty())
    return fail("the file is empty");
  const std::optional<packing::Format> kind = packing::identify(bytes);
  if (!kind && elf::header(bytes))
    return fail("a host binary, not a device image; compile for the device alone, with "
                "nvcc -fatbin or clang++ --offload-device-only");
  KL_TRY(const packing::ImageSet set, packing::split(bytes));
  if (set.entries.empty())
    return fail("it holds no image");
  if (bytes.from(set.size).text().find_first_not_of('\0') != llvm::StringRef::npos)
    return fail("more data follows the container, at offset {0:x}", set.size);

  const bool isFatBinary = kind == packing::Format::FatBinary;
  const llvm::StringRef entries =
      input.bytes.slice(set.entries.front().declared.range.offset, set.size);
  if (isFatBinary && !llvm::is_contained(loaded.fatBinaries, entries))
    loaded.fatBinaries.push_back(entries);
  for (const device::Entry &entry : set.entries) {
    KL_TRY(LoadedImage image, loadImage(entry, isFatBinary, loaded.names));
    image.origin = format("{0} ({1})", input.path, image.image.target.name());
    loaded.images.push_back(std::move(image));
  }
  return llvm::Error::success();
}

llvm::Error loadInputs(llvm::ArrayRef<Input> inputs, LoadedInputs &loaded) {
  llvm::Error errors = llvm::Error::success();
  for (const Input &input : inputs)
    errors = llvm::joinErrors(std::move(errors), within(input.path, loadInput(input, loaded)));
  return errors;
}

/// Sorts by target, so that the order of the arguments does not matter, and drops exact repeats.
llvm::Error keepOneImagePerTarget(std::vector<LoadedImage> &images) {
  std::ranges::sort(images, [](const LoadedImage &a, const LoadedImage &b) {
    return std::tie(a.image.target, b.isPacked, a.origin) <
           std::tie(b.image.target, a.isPacked, b.origin);
  });
  for (const auto &[a, b] : llvm::zip(images, llvm::drop_begin(images))) {
    if (a.image.target.vendor != b.image.target.vendor)
      return fail("{0} and {1} are for different vendors; bind each to a prefix of its own",
                  a.origin, b.origin);
    if (a.image.target == b.image.target && a.contents != b.contents)
      return fail("{0} and {1} disagree: they are different images for one target, and a driver "
                  "loads only one; bind each to a prefix of its own with --no-stubs, or give the "
                  "folders if they are Triton's",
                  a.origin, b.origin);
  }
  const auto haveOneTarget = [](const LoadedImage &a, const LoadedImage &b) {
    return a.image.target == b.image.target;
  };
  images.erase(llvm::unique(images, haveOneTarget), images.end());
  return llvm::Error::success();
}

Module tablesOf(const LoadedImage &loaded) {
  Module module{.vendor = loaded.image.target.vendor, .targets = {loaded.image.target}};
  for (const model::Kernel &kernel : loaded.image.kernels)
    module.kernels[kernel.name.str()] = {
        .parameters = {kernel.parameters.begin(), kernel.parameters.end()},
        .isLocal = loaded.details.localKernels.contains(kernel.name.view()),
        .bounds = kernel.bounds,
        .bringsOwnShape = kernel.bringsOwnShape,
        .staticSharedBytes = kernel.sharedBytes};
  for (const model::Variable &variable : loaded.image.variables)
    if (isProgramVariable(variable.name.view()))
      module.variables[variable.name.str()] = {
          variable.size, variable.memory,
          loaded.details.managedValues.lookup(variable.name.view())};
  return module;
}

/// The more telling of two kinds, unless they contradict each other.
std::optional<ParameterKind> commonKind(ParameterKind a, ParameterKind b) {
  using enum ParameterKind;
  const auto [low, high] = std::minmax(a, b);
  if (low == high || low == Unknown)
    return high;
  if (high == NotPointer)
    return low == Pointer ? std::nullopt : std::optional(low);
  if (low == Float && high == Aggregate)
    return a;
  if (high == Float || high == LocalPointer ||
      (low == Pointer && high != Integer && high != Aggregate))
    return std::nullopt;
  // Older compilers write a pointer as a plain integer.
  return low == Pointer ? Pointer : a;
}

void mergeBounds(DeviceKernel &kernel, const DeviceKernel &other) {
  for (const auto shape : {&model::LaunchBounds::block, &model::LaunchBounds::cluster}) {
    if (kernel.bounds.*shape != other.bounds.*shape) {
      kernel.bounds.*shape = {};
      kernel.hasSeveralShapes = true;
    }
  }
  kernel.bringsOwnShape = kernel.bringsOwnShape && other.bringsOwnShape;
  uint32_t &most = kernel.bounds.maxThreads;
  if (most == 0 || (other.bounds.maxThreads != 0 && other.bounds.maxThreads < most))
    most = other.bounds.maxThreads;
  kernel.staticSharedBytes = std::max(kernel.staticSharedBytes, other.staticSharedBytes);
}

/// Offsets are left out: an over-aligned parameter rightly sits elsewhere on another target.
llvm::Error mergeKernel(DeviceKernel &kernel, const DeviceKernel &other) {
  if (kernel.parameters.size() != other.parameters.size())
    return fail("it has {0} in the first and {1} in the second",
                counted(kernel.parameters.size(), "parameter"), other.parameters.size());
  for (const auto &[index, a, b] : llvm::enumerate(kernel.parameters, other.parameters)) {
    if (a.size != b.size)
      return fail("parameter {0} has {1} in the first and {2} in the second", index + 1,
                  counted(a.size, "byte"), b.size);
    const std::optional<ParameterKind> kind = commonKind(a.kind, b.kind);
    if (!kind)
      return fail("parameter {0} is {1} in only one of them", index + 1,
                  std::max(a.kind, b.kind) == ParameterKind::Float ? "a floating-point number"
                                                                   : "a pointer");
    a.kind = *kind;
  }
  mergeBounds(kernel, other);
  kernel.isLocal = kernel.isLocal && other.isLocal;
  return llvm::Error::success();
}

llvm::Error mergeVariable(DeviceVariable &variable, const DeviceVariable &other) {
  if (variable.size != other.size)
    return fail("it has {0} in the first and {1} in the second", counted(variable.size, "byte"),
                other.size);
  if (variable.memory != other.memory)
    return fail("it is in a different kind of memory in each");
  return llvm::Error::success();
}

template <class Entity, class Merge>
llvm::Error mergeTable(const char *noun, std::map<std::string, Entity> &table,
                       const std::map<std::string, Entity> &other, Merge merge) {
  for (const auto &[name, entity] : other)
    if (!table.contains(name))
      return fail("{0} {1} is only in the second", noun, demangled(name));
  for (auto &[name, entity] : table) {
    const auto twin = other.find(name);
    if (twin == other.end())
      return fail("{0} {1} is only in the first", noun, demangled(name));
    if (llvm::Error error = merge(entity, twin->second))
      return within(format("{0} {1}", noun, demangled(name)), std::move(error));
  }
  return llvm::Error::success();
}

/// A compiler may drop a `static` variable for some targets, which is no disagreement.
void dropPartialInternalVariables(std::vector<Module> &tables) {
  for (Module &table : tables)
    std::erase_if(table.variables, [&](const auto &variable) {
      const auto lacksIt = [&](const Module &m) { return !m.variables.contains(variable.first); };
      return llvm::any_of(tables, lacksIt) && parseSymbol(variable.first).isInternal;
    });
}

llvm::Expected<Module> mergeImages(llvm::ArrayRef<LoadedImage> images) {
  std::vector<Module> tables;
  llvm::transform(images, std::back_inserter(tables), tablesOf);
  dropPartialInternalVariables(tables);
  Module module = std::move(tables.front());
  for (const auto &[image, other] : llvm::drop_begin(llvm::zip(images, tables))) {
    const std::string both = format("{0} and {1} disagree", images.front().origin, image.origin);
    KL_CHECK(within(both, mergeTable("kernel", module.kernels, other.kernels, mergeKernel)));
    KL_CHECK(
        within(both, mergeTable("variable", module.variables, other.variables, mergeVariable)));
    module.targets.push_back(image.image.target);
  }
  return module;
}

std::string pack(model::Vendor vendor, LoadedInputs &loaded) {
  if (vendor == model::Vendor::Amd) {
    std::vector<packing::CodeObject> objects;
    objects.reserve(loaded.images.size());
    for (LoadedImage &image : loaded.images)
      objects.push_back({image.image.target, std::move(image.contents)});
    // Some releases of HIP take the first entry that fits, so the most specific go first.
    std::ranges::stable_sort(objects, {}, [](const packing::CodeObject &object) {
      const model::Target &target = object.target;
      return std::pair(
          target.processor.ends_with("-generic"),
          std::ranges::count(std::array{target.xnack, target.sramecc}, model::Feature::Any));
    });
    return packing::writeBundle(objects);
  }
  std::string entries;
  llvm::sort(loaded.fatBinaries);
  for (const llvm::StringRef whole : loaded.fatBinaries)
    entries += whole;
  for (const LoadedImage &image : loaded.images)
    if (!image.isPacked)
      entries +=
          packing::writeFatBinaryEntry(image.image, image.contents, image.details.compatibility);
  return packing::writeFatBinary(entries);
}

} // namespace

llvm::Error checkInputs(llvm::ArrayRef<Input> inputs) {
  LoadedInputs loaded;
  return loadInputs(inputs, loaded);
}

llvm::Expected<Module> readModule(llvm::ArrayRef<Input> inputs) {
  LoadedInputs loaded;
  KL_CHECK(loadInputs(inputs, loaded));
  if (loaded.images.empty())
    return fail("no image was given");
  KL_CHECK(keepOneImagePerTarget(loaded.images));
  KL_TRY(Module module, mergeImages(loaded.images));
  module.packedImages = pack(module.vendor, loaded);
  return module;
}

} // namespace kernlink::bind
