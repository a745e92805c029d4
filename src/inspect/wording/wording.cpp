#include "inspect/wording/wording.h"

#include "inspect/gpus/gpu_table.h"
#include "support/demangle.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::rules {

std::string shortName(std::string_view mangled) { return shortened(demangled(mangled), 120); }

std::string kernelsPhrase(llvm::ArrayRef<std::string> mangled) {
  return mangled.size() == 1 ? "kernel " + shortName(mangled[0])
                             : counted(mangled.size(), "kernel");
}

std::string sourcePhrase(const LinkedModule &linked) {
  const std::string &name =
      linked.module.source.empty() ? linked.binary.member : linked.module.source;
  if (!name.empty())
    return name;
  const std::string location = linked.module.location.text();
  return location.empty() ? "the file" : "the module at " + location;
}

std::string modulePhrase(const LinkedModule &linked) {
  const std::string source = sourcePhrase(linked);
  const std::string location = linked.module.location.text();
  return source.ends_with(location) ? source : format("{0} (images at {1})", source, location);
}

std::string targetsPhrase(const std::set<model::Target> &targets) {
  std::vector<std::string> names;
  for (const bool isVirtual : {false, true})
    for (const model::Target &target : targets)
      if (target.isVirtual == isVirtual)
        names.push_back(target.name());
  return names.empty() ? "no target" : shortened(llvm::join(names, ", "), 200);
}

std::set<model::Target> targetsOf(const model::Module &module) {
  std::set<model::Target> targets;
  for (const model::Image &image : module.images)
    targets.insert(image.target);
  return targets;
}

std::string layoutPhrase(const model::Kernel &kernel) {
  std::string sizes;
  for (const model::Parameter &parameter : kernel.parameters)
    sizes += (sizes.empty() ? "" : ", ") + std::to_string(parameter.size);
  return "(" + sizes + ")";
}

std::string driverPhrase(const gpus::Driver &driver) {
  if (driver.vendor == model::Vendor::Amd)
    return driver.name();
  return (driver.alias.empty() ? "driver " : "a driver ") + driver.name();
}

std::string needPhrase(gpus::DriverNeed::Reason reason, const model::Image &image) {
  using gpus::DriverNeed;
  switch (reason) {
  case DriverNeed::PtxVersion:
    return format("PTX {0}.{1}", image.version / 10, image.version % 10);
  case DriverNeed::Toolkit:
    return format("built by CUDA {0}", image.version / 10);
  case DriverNeed::Zstd:
    return "compressed with zstd";
  case DriverNeed::NewGpu:
    return "for a GPU that no older driver knows";
  case DriverNeed::CodeObjectVersion:
    return format("code object version {0}", image.version);
  case DriverNeed::CompressedBundle:
    return format("in a compressed bundle of version {0}", image.bundleVersion);
  case DriverNeed::GenericTarget:
    return "for a generic target";
  case DriverNeed::SpirV:
    return "SPIR-V";
  case DriverNeed::SharedWithJetson:
    return "machine code that a Jetson and another GPU would share";
  case DriverNeed::Runtime:
  case DriverNeed::Nothing:
    break;
  }
  return "";
}

std::string toolkitPhrase(const model::Target &gpu, uint32_t release) {
  const gpus::Architecture *row = gpus::findArchitecture(gpu.sm);
  if (row && row->lastBranch != 0 && (release == 0 || release >= (gpu.sm < 50 ? 120 : 130)))
    return format(", which takes CUDA {0} or earlier", gpu.sm < 50 ? 11 : 12);
  if (row && row->firstCuda > std::max(release, 120U))
    return format(", which takes CUDA {0}.{1} or later", row->firstCuda / 10, row->firstCuda % 10);
  return "";
}

std::string foundPhrase(const model::FoundLibrary &found) {
  const auto how = [&] {
    switch (found.how) {
    case model::FoundBy::Name:
      return ", was found by its path";
    case model::FoundBy::Rpath:
      return ", was found by the RPATH";
    case model::FoundBy::Variable:
      return ", was found by LD_LIBRARY_PATH";
    case model::FoundBy::Runpath:
      return ", was found by the RUNPATH";
    case model::FoundBy::System:
      return ", was found in the system's folders";
    case model::FoundBy::Nothing:
      break;
    }
    return "";
  };
  return found.path + (found.package.empty() ? "" : ", of " + found.package) + how();
}

std::string placePhrase(const model::CodePlace &place) {
  return place.location + (place.function.empty() ? "" : ", in " + shortName(place.function));
}

bool hasInternalLinkage(model::Name name) {
  llvm::StringRef text = name.view();
  if (isInternalName(text) || text.starts_with("__nv_static_") || text.contains("_GLOBAL__N"))
    return true;
  if (!text.consume_front("_Z"))
    return false;
  // An L stands before the last part of the name: _ZL5table, _ZN2nsL5tableE.
  text.consume_front("N");
  for (size_t length = 0; !text.consumeInteger(10, length);)
    text = text.substr(length);
  return text.starts_with("L");
}

model::Vendor vendorOf(const model::Module &module) {
  return module.images.empty() ? model::Vendor::Nvidia : module.images.front().target.vendor;
}

std::vector<std::string> sortedNames(std::vector<model::Name> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const model::Name name : names)
    texts.push_back(name.str());
  return texts;
}

} // namespace kernlink::rules
