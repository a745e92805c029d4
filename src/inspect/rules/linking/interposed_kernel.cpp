// The runtime knows a kernel by its handle's address. When linking merges two handles, one
// address is registered twice, and a launch gets the code of whichever the runtime kept.
#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"
#include "support/demangle.h"

#include <llvm/ADT/DenseMap.h>
#include <map>
#include <unordered_map>

namespace kernlink::rules {
namespace {

struct Claim {
  const LinkedFile *file;
  const LinkedModule *module;
  const model::Registration *registration;
};

template <class Visit> void forEachClaim(const LinkedFile &file, Visit visit) {
  for (const LinkedModule &linked : file.modules)
    linked.forEachRegistration([&](const model::Registration &registration) {
      visit(Claim{&file, &linked, &registration});
    });
}

model::Finding interposition(const LinkedFile &file, const std::vector<model::Name> &kernels) {
  model::Finding finding = file.finding(model::Severity::Warning);
  finding.kernels = sortedNames(kernels);
  finding.runtimeError =
      format("a launch may run the other's code, or give {0}", noImageError(file.vendor()));
  return finding;
}

/// Two modules of one file that register one handle.
struct Clash {
  Claim owner;
  Claim other;
};

std::vector<Clash> clashesIn(const LinkedFile &file) {
  // In a linked file the merge has happened. In an archive it will, by the symbol's name.
  std::unordered_map<uint64_t, Claim> owners;
  std::vector<Clash> clashes;
  forEachClaim(file, [&](const Claim &claim) {
    const uint64_t key =
        claim.module->binary.isLinked
            ? claim.registration->handle
            : reinterpret_cast<uintptr_t>(claim.registration->exported.symbol.identity());
    const Claim &owner = owners.try_emplace(key, claim).first->second;
    if (key != 0 && owner.module != claim.module && owner.module->module.areImagesKnown &&
        claim.module->module.areImagesKnown)
      clashes.push_back({owner, claim});
  });
  return clashes;
}

/// Compares the code of two modules that were built for the same targets.
class CodeIndex {
public:
  bool differs(const Clash &clash) {
    const LinkedKernel &first = kernelOf(clash.owner);
    const LinkedKernel &second = kernelOf(clash.other);
    const std::vector<model::Image> &others = clash.other.module->module.images;
    for (const auto [code, image] : llvm::zip(first.code, clash.owner.module->module.images)) {
      const size_t index =
          std::ranges::find(others, image.target, &model::Image::target) - others.begin();
      const model::Kernel *other = index < second.code.size() ? second.code[index] : nullptr;
      if (code && other &&
          (!std::ranges::equal(code->parameters, other->parameters, {}, &model::Parameter::size,
                               &model::Parameter::size) ||
           (code->digest != 0 && other->digest != 0 && code->digest != other->digest)))
        return true;
    }
    return false;
  }

private:
  const LinkedKernel &kernelOf(const Claim &claim) {
    static const LinkedKernel absent{};
    const auto [entry, isNew] = modules.try_emplace(claim.module);
    for (size_t index = 0; isNew && index < claim.module->kernels.size(); ++index)
      entry->second[claim.module->kernels[index].name.identity()] = &claim.module->kernels[index];
    return *entry->second.lookup_or(claim.registration->name.identity(), &absent);
  }

  std::unordered_map<const LinkedModule *, llvm::DenseMap<const void *, const LinkedKernel *>>
      modules;
};

model::Finding &reportClashes(const LinkedFile &file, llvm::ArrayRef<Clash> clashes,
                              Findings &findings) {
  std::vector<model::Name> kernels;
  for (const Clash &clash : clashes)
    kernels.push_back(clash.other.registration->name);
  model::Finding &finding = findings.emplace_back(interposition(file, kernels));
  finding.notes.push_back(shortName(kernels[0].view()) + " is registered twice:");
  for (const LinkedModule *linked : {clashes[0].owner.module, clashes[0].other.module})
    finding.notes.push_back(format("  by {0}, built for {1}", modulePhrase(*linked),
                                   targetsPhrase(targetsOf(linked->module))));
  return finding;
}

void betweenModules(const LinkedFile &file, Findings &findings) {
  std::map<std::pair<const LinkedModule *, const LinkedModule *>, bool> targetsDiffer;
  CodeIndex code;
  std::vector<Clash> inTargets;
  std::vector<Clash> inCode;
  for (const Clash &clash : clashesIn(file)) {
    const auto [pair, isNew] = targetsDiffer.try_emplace({clash.owner.module, clash.other.module});
    if (isNew)
      pair->second = targetsOf(clash.owner.module->module) != targetsOf(clash.other.module->module);
    if (pair->second)
      inTargets.push_back(clash);
    else if (clash.owner.registration->name == clash.other.registration->name &&
             code.differs(clash))
      inCode.push_back(clash);
  }
  // The vendors' libraries build one source with several options, and know what they launch where.
  const bool isMeant = choosesKernelsUnseen(file.file);
  if (!inTargets.empty()) {
    model::Finding &finding = reportClashes(file, inTargets, findings);
    finding.isExpected = isMeant;
    finding.message =
        "modules built for different targets share the handle of " + kernelsPhrase(finding.kernels);
    finding.fix = "build those files for the same targets, or make the kernel static (nvcc: "
                  "-static-global-template-stub=true)";
  }
  if (!inCode.empty() && !isMeant) {
    model::Finding &finding = reportClashes(file, inCode, findings);
    finding.message = "modules with different code share the name and handle of " +
                      kernelsPhrase(finding.kernels);
    finding.runtimeError = "none: both files' launches run the code of one";
    finding.fix = "rename one of the kernels, or make it static; if they are meant to be one, "
                  "compile both files with the same macros and options";
  }
}

/// The stubs of kernels with the same parameters are identical code, which a linker may fold.
void betweenKernels(const LinkedFile &file, Findings &findings) {
  std::unordered_map<uint64_t, model::Name> owners;
  std::unordered_map<uint64_t, model::Name> rivals;
  for (const LinkedModule &linked : file.modules) {
    for (const model::Registration &registration : linked.module.kernels) {
      if (!linked.binary.isLinked || registration.handle == 0)
        continue;
      const model::Name owner =
          owners.try_emplace(registration.handle, registration.name).first->second;
      if (owner != registration.name &&
          stableName(owner.view()) != stableName(registration.name.view()))
        rivals.try_emplace(registration.handle, registration.name);
    }
  }
  if (rivals.empty())
    return;

  std::vector<model::Name> kernels;
  uint64_t example = 0;
  forEachClaim(file, [&](const Claim &claim) {
    if (!rivals.contains(claim.registration->handle))
      return;
    kernels.push_back(claim.registration->name);
    example = claim.registration->handle;
  });
  if (kernels.empty())
    return;
  model::Finding &finding = findings.emplace_back(interposition(file, kernels));
  finding.message = "the linker merged the handle of " + kernelsPhrase(finding.kernels) +
                    " with another kernel's";
  finding.notes.push_back(format("{0} and {1} have one address", shortName(owners[example].view()),
                                 shortName(rivals[example].view())));
  finding.runtimeError = "none: a launch of one silently runs the other";
  finding.fix = "link with --icf=safe, or with no --icf";
}

void betweenLibraries(llvm::ArrayRef<LinkedFile> files, Findings &findings) {
  Namesakes<const model::Registration *> handles;
  for (const LinkedFile &file : files)
    forEachClaim(file, [&](const Claim &claim) {
      if (file.linkedBinary() && !claim.registration->exported.symbol.empty())
        handles.add(claim.registration->exported.symbol, file, claim.registration);
    });
  const auto clashes = [](const Meeting &meeting, const model::Registration *first,
                          const model::Registration *second) {
    return areBound(meeting, first->exported, second->exported);
  };
  for (const auto &[meeting, pairs] : handles.pairs(clashes)) {
    std::vector<model::Name> kernels;
    for (const auto &pair : pairs)
      kernels.push_back(pair.second->name);
    // Baselines know the finding by the later of the inputs.
    const auto [other, file] = std::minmax(meeting.first, meeting.second);
    model::Finding &finding = findings.emplace_back(interposition(*file, kernels));
    finding.message = format("{0} also exports the handle of {1}", other->file.path,
                             kernelsPhrase(finding.kernels));
    if (finding.kernels.size() > 1)
      finding.notes.push_back("such as " + shortName(finding.kernels[0]));
    finding.notes.push_back(
        format("{0}, the loader gives both the first one's handle", meeting.condition()));
    finding.fix = "hide the handles (-fvisibility=hidden, the default of nvcc 13; for HIP, a "
                  "version script)";
    if (other->linkedBinary()->linkage.copiedBy.empty() &&
        file->linkedBinary()->linkage.copiedBy.empty())
      finding.fix += ", or link both with -Bsymbolic if no program takes a kernel's address";
  }
}

} // namespace

void interposedKernel(const Inputs &inputs, Findings &findings) {
  for (const LinkedFile &file : inputs.files) {
    betweenKernels(file, findings);
    betweenModules(file, findings);
  }
  if (inputs.files.size() > 1)
    betweenLibraries(inputs.files, findings);
}

} // namespace kernlink::rules
