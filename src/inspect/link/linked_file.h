// The link itself: each kernel that can be launched, matched with its code in each image of its
// own module. Every rule reads this.
#pragma once

#include "inspect/gpus/compatibility.h"
#include "inspect/gpus/named_gpus.h"
#include "inspect/link/archived_link.h"
#include "inspect/link/kernel_filter.h"
#include "model/binary.h"
#include "model/report.h"

namespace kernlink::rules {

struct LinkedKernel {
  model::Name name;
  llvm::SmallVector<const model::Kernel *, 8> code;  ///< By image; null where that lacks it.
  std::vector<const model::LaunchSite *> sites = {}; ///< Those that were followed to it.

  gpus::NamedGpus namedGpus = {}; ///< By its name, or else by its source file's.
  bool isIdle = false;            ///< It does nothing in any image, as CUB's probe does.

  /// Whether some image has a body that does, or may do, real work.
  bool hasWorkingCode() const;
  /// Whether `body`, which is one of `code`, is a placeholder that fails.
  bool isHollow(const model::Kernel &body) const;
  bool hasCode() const {
    return llvm::any_of(code, [](const model::Kernel *kernel) { return kernel; });
  }
};

struct LinkedModule {
  const model::Binary &binary;
  const model::Module &module;
  /// Those that are registered; for a module that is loaded by hand, all that its images hold.
  std::vector<LinkedKernel> kernels = {};
  std::vector<const model::Module *> linkInputs = {}; ///< If a device link made it.

  /// Calls `visit` with each kernel's registration, but for those that --kernel leaves out.
  void forEachRegistration(llvm::function_ref<void(const model::Registration &)> visit) const;
  bool isByHand() const { return module.loading == model::Loading::ByHand; }
  /// Whether a name that is in none of the images is really missing.
  bool isFullyRead() const;
  /// Whether such a name does no harm, as nothing on the host can ask for it.
  bool isUnused(model::Name name) const;
};

/// Whether the module has another instance of the kernel's template that `isWanted` accepts.
bool hasSibling(const LinkedModule &linked, const LinkedKernel &kernel,
                llvm::function_ref<bool(const LinkedKernel &)> isWanted);

struct LinkedFile {
  LinkedFile(const model::File &file, const KernelFilter &filter);

  /// A finding about this file, or about one member of it.
  model::Finding finding(model::Severity severity, const model::Binary *binary = nullptr) const;

  /// Where a file registers kernels, they decide whether it runs: the images that it loads by
  /// hand are extras, chosen for the GPU at run time.
  bool decides(const LinkedModule &linked) const { return !registersKernels || !linked.isByHand(); }

  /// Its one binary, if it is a program or a shared library.
  const model::Binary *linkedBinary() const {
    return file.binaries.size() == 1 && file.binaries[0].isLinked ? file.binaries.data() : nullptr;
  }

  /// That of its first image.
  model::Vendor vendor() const;

  model::System system() const {
    return file.binaries.empty() ? model::System::Linux : file.binaries[0].system;
  }

  const model::File &file;
  std::vector<ArchivedLink> archivedLinks;
  std::vector<LinkedModule> modules;
  bool registersKernels = false;
  bool hasBusyKernel = false; ///< If not, the idle ones are what the file is about.
  bool isNarrowed;            ///< By --kernel.
};

/// What happens when one kernel is launched on one machine.
struct Launch {
  /// Best first.
  enum Outcome : uint8_t {
    Native,
    Compiled,
    Unknown,
    Hollow,
    TooNew,
    NotInImage,
    NoImage,
    Missing
  };

  const LinkedModule *module;
  const LinkedKernel *kernel;
  Outcome outcome;
  const model::Image *image = nullptr; ///< The one that is picked, or too new.
  const model::Kernel *code = nullptr;
  bool mayBeTooNew = false; ///< Nobody has shown whether the named driver loads the image.

  bool loads() const { return outcome <= Hollow; }
  /// Hollow, or empty though another image has a body.
  bool isPlaceholder() const {
    return outcome == Hollow ||
           (code && code->body == model::Body::Empty && kernel->hasWorkingCode());
  }
  /// What `image` and the runtime need.
  gpus::DriverNeed driverNeed(const model::Target &gpu) const {
    return gpus::driverNeed(*image, gpu, module->binary);
  }
};

/// Every launch of a file. Code that loads images by hand chooses among modules too, so such a
/// kernel appears once, with its best outcome.
std::vector<Launch> launchesOn(const LinkedFile &file, const gpus::Machine &machine);

} // namespace kernlink::rules
