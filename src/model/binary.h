// Both sides of the link, for one file.
#pragma once

#include "model/file_path.h"
#include "model/image.h"
#include "model/linkage.h"
#include "model/needs.h"

#include <memory>

namespace kernlink::record {
struct Records;
}

namespace kernlink::model {

/// Host code telling the runtime that a handle stands for a device name.
struct Registration {
  Name name;
  uint64_t size = 0;     ///< Of a variable.
  uint64_t handle = 0;   ///< Its address in the file; 0 if unknown.
  Export exported = {};  ///< Has a symbol if other files can see the handle.
  bool isUnused = false; ///< Its name has several handles, and no host code can launch this one.
};

enum class Loading : uint8_t {
  Registered,
  ByHand,     ///< No constructor registers it: a bare image, or one for the driver API.
  BeforeLink, ///< Relocatable device code that still awaits the device link.
  LinkInput,  ///< Relocatable code that the device link has used and left behind.
};

/// Where a module's images are.
struct Location {
  enum Kind : uint8_t {
    Nowhere,        ///< Not in this file.
    BareFile,       ///< In a file that holds nothing but images.
    Section,        ///< At `sectionOffset` in `section`.
    PointedTo,      ///< Outside the sections that we search, where only host code points.
    BundleSections, ///< One in each section, as -fgpu-rdc leaves them in an object.
    KpackEntry,     ///< In AMD's kpack archives, under the name in `section`.
  };

  Kind kind = Nowhere;
  std::string section = {};
  uint64_t sectionOffset = 0;
  ByteRange range = {}; ///< In the binary.

  /// ".nv_fatbin+0x1a0". Empty where naming the file says it all.
  std::string text() const;
};

/// Where a library's kpack archives were looked for, and those that were found.
struct KpackSearch {
  /// In a path, it stands for the GPU's target.
  static constexpr std::string_view kTargetMark = "@GFXARCH@";

  struct Archive {
    std::string name;
    std::vector<Target> targets;
  };

  std::vector<std::string> paths = {};
  bool isOverridden = false; ///< The paths are from the environment, and not from the library.
  std::vector<Archive> archives = {};
};

/// What one translation unit, or one device link, gives the runtime.
struct Module {
  Loading loading = Loading::ByHand;
  Location location = {};
  std::string source = {}; ///< The source file's name, if symbols tell it.
  std::vector<Image> images = {};
  bool areImagesKnown = true;  ///< If not, they are damaged or elsewhere, and the binary says why.
  bool isDeviceLinked = false; ///< nvcc's device link made it.
  bool lostItsImages = false;  ///< The host's link-time optimizer parted them from their wrapper.
  std::vector<Registration> kernels = {};
  std::vector<Registration> variables = {};
  /// nvcc's device link drops what no host code uses, though it stays registered. If that may
  /// have happened: the patterns, with `*`, of the names that host code does use.
  std::optional<std::vector<Name>> usedNames = {};
  std::shared_ptr<const KpackSearch> kpack = {}; ///< If its images belong in kpack archives.
};

/// A place in host code.
struct CodePlace {
  std::string location;
  std::string function; ///< Mangled; empty if stripped.
};

/// A call of the launch function with no kernel, which is how nvcc builds a missing instance.
struct NullLaunch {
  CodePlace place;
  Name kernel; ///< Mangled; empty if optimization left no trace of it.
};

/// x, y and z, each if it is a constant.
using Extents = std::array<std::optional<uint32_t>, 3>;

/// What a launch asks for, as far as that is constant.
struct LaunchConfiguration {
  Extents grid = {};
  Extents block = {};
  Extents cluster = {};
  std::optional<uint32_t> sharedBytes = {};
};

/// The most that code in a kernel's own file may have set with cudaFuncSetAttribute.
struct OptIns {
  uint32_t sharedBytes = 0;
  bool hasLargeClusters = false;
};

/// A constant address that the runtime is given as a kernel's handle or as a device variable's
/// symbol, and that is not registered as such.
struct StrayAddress {
  CodePlace place;
  std::string runtimeFunction;
  bool isLaunched = false;
  uint64_t address = 0; ///< 0 for one on the stack.
  std::string symbol = {};
};

/// A launch that was followed to its kernel.
struct LaunchSite {
  uint64_t handle = 0;
  CodePlace place = {};
  LaunchConfiguration configuration = {};
  OptIns optIns = {};
  /// A constructor that makes it before the kernel is registered.
  std::optional<CodePlace> earlyConstructor = {};
  bool isAlwaysEarly = false;
  bool isUnconditional = false; ///< Its function cannot return without making it.
};

/// An object that nvcc compiled with -rdc, or that its device link made of such objects.
struct DeviceLinkPart {
  bool isOutput = false;
  std::vector<Name> ids = {}; ///< An input has one, and an output those of its inputs.
  std::optional<std::vector<Name>> usedNames = {}; ///< As for a module.
};

/// One host file or bare image.
struct Binary {
  std::string member = {}; ///< Its name in a static archive.
  bool isLinked = false;   ///< An executable or shared library.
  Cpu cpu = Cpu::Unspecified;
  System system = System::Linux;
  std::string soname = {};
  std::optional<Runtime> runtime = {};
  std::vector<Module> modules = {};
  std::vector<NullLaunch> nullLaunches = {};
  std::vector<LaunchSite> launches = {};
  std::vector<StrayAddress> strayAddresses = {};
  bool asksAboutGpu = false; ///< It may choose its launches by what the GPU has.
  std::shared_ptr<const record::Records> records = {}; ///< Null if kernlink-cc left none.
  Linkage linkage = {};
  DeviceLinkPart deviceLink = {};
  uint64_t unresolvedCalls = 0;       ///< Registration calls whose arguments are unknown.
  std::vector<Unread> unchecked = {}; ///< Other reasons why some of it is not known.
};

struct GpuFiles;

/// What a user ships as one piece: a binary, or a static archive of them.
struct File : FilePath {
  uint64_t bytes = 0;
  std::vector<Binary> binaries = {};
  std::string error = {};                        ///< Why it could not be read at all.
  std::shared_ptr<const GpuFiles> gpuFiles = {}; ///< If it needs files for each GPU.
  Needs needs = {};
};

/// The file and archive member, as a linker would write them.
inline std::string displayName(const File &file, const Binary &binary) {
  return binary.member.empty() ? file.path : file.path + "(" + binary.member + ")";
}

} // namespace kernlink::model
