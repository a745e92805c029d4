#include "inspect/rules/each_rule.h"

namespace kernlink::rules {
namespace {

void damagedSegments(const LinkedFile &file, model::LoadFault fault, Findings &findings) {
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.subject = "segments";
  if (fault == model::LoadFault::ReadOnlyDynamicSection) {
    finding.message = "the loader cannot use it: its dynamic section is in a read-only segment";
    finding.runtimeError = "it crashes while it is being loaded";
    finding.notes.emplace_back("a known cause is patchelf on a program with fixed addresses");
    finding.fix = "use patchelf 0.19 or later, or link the program with -pie";
    return;
  }
  if (fault == model::LoadFault::MisalignedSegment) {
    finding.message = "the loader refuses it: a segment's address and its offset do not agree";
    finding.runtimeError =
        "loading fails with \"ELF load command address/offset not page-aligned\"";
  } else {
    finding.message = "the loader cannot use it: no segment loads its dynamic section";
    finding.runtimeError = "loading crashes, or finds no symbol";
  }
  finding.notes.emplace_back("a known cause is strip after patchelf");
  finding.fix = "strip before patchelf or auditwheel runs, and not after";
}

/// nvcc defines the images in top-level assembly, under a local label.
void imagesLostToLto(const LinkedFile &file, Findings &findings) {
  std::vector<model::Name> kernels;
  uint64_t count = 0;
  for (const LinkedModule &linked : file.modules) {
    if (!linked.module.lostItsImages)
      continue;
    ++count;
    for (const LinkedKernel &kernel : linked.kernels)
      kernels.push_back(kernel.name);
  }
  if (count == 0)
    return;
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.variant = 1;
  finding.kernels = sortedNames(kernels);
  finding.message = format("fatbinData is undefined: the host's link-time optimization (-flto) "
                           "parted {0} from the images",
                           counted(count, "module"));
  finding.runtimeError = "loading fails with \"undefined symbol: fatbinData\"";
  finding.fix = "compile .cu files with -Xcompiler -fno-lto; in CMake, set "
                "INTERPROCEDURAL_OPTIMIZATION to OFF; with pybind11, pass NO_EXTRAS";
}

} // namespace

void unloadable(const LinkedFile &file, const Inputs &, Findings &findings) {
  const model::Binary *binary = file.linkedBinary();
  if (!binary)
    return;
  if (binary->linkage.fault != model::LoadFault::None)
    damagedSegments(file, binary->linkage.fault, findings);
  imagesLostToLto(file, findings);
}

} // namespace kernlink::rules
