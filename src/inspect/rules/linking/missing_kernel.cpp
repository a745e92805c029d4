#include "inspect/rules/each_rule.h"
#include "inspect/rules/linking/device_link_inputs.h"
#include "support/demangle.h"

#include <unordered_set>

namespace kernlink::rules {
namespace {

size_t commonPrefix(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

size_t commonSuffix(std::string_view a, std::string_view b) {
  return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

/// The name that shares most at its two ends. One that nothing registers is the likelier partner.
model::Name nearestName(model::Name wanted, const model::Module &module) {
  std::unordered_set<model::Name> registered;
  for (const model::Registration &registration : module.kernels)
    registered.insert(registration.name);
  model::Name nearest;
  std::tuple<size_t, bool, bool> best;
  for (const model::Image &image : module.images) {
    for (const model::Kernel &kernel : image.kernels) {
      const std::string_view name = kernel.name.view();
      const size_t prefix = commonPrefix(wanted.view(), name);
      const std::tuple score(
          prefix + commonSuffix(wanted.view().substr(prefix), name.substr(prefix)),
          name.size() == wanted.view().size(), !registered.contains(kernel.name));
      if (nearest.empty() || score > best) {
        nearest = kernel.name;
        best = score;
      }
    }
  }
  return nearest;
}

/// Three lines: both names around their first difference, and marks under it.
void showDifference(model::Name wanted, model::Name nearest, std::vector<std::string> &notes) {
  constexpr size_t kContext = 50;
  std::string host = printable(demangled(wanted.view()));
  std::string device = printable(demangled(nearest.view()));
  if (host == device) {
    host = printable(wanted.view());
    device = printable(nearest.view());
  }
  const size_t prefix = commonPrefix(host, device);
  const size_t suffix = commonSuffix(host.substr(prefix), device.substr(prefix));
  const size_t start = prefix > kContext + 3 ? prefix - kContext : 0;
  const auto window = [&](const std::string &name) {
    return (start == 0 ? "" : "...") + name.substr(start, 2 * kContext) +
           (name.size() > start + 2 * kContext ? "..." : "");
  };
  size_t width =
      std::clamp<size_t>(std::max(host.size(), device.size()) - prefix - suffix, 1, kContext);
  for (size_t run = 1; host.size() == device.size() && run < width; ++run)
    if (host[prefix + run] == device[prefix + run])
      width = run;
  notes.push_back("the host registers: " + window(host));
  notes.push_back("nearest in image:   " + window(device));
  notes.push_back(std::string(20 + prefix - start + (start == 0 ? 0 : 3), ' ') + "^" +
                  std::string(width - 1, '~'));
}

/// Whether the names are alike but for the numbers that compilers give lambdas and unnamed types.
bool differsInNumbering(model::Name wanted, model::Name nearest) {
  const llvm::StringRef name = wanted.view();
  return (name.contains("Ul") || name.contains("Ut") || name.contains("$_")) &&
         withoutNumbers(name) == withoutNumbers(nearest.view());
}

} // namespace

void missingKernel(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const LinkedModule &linked : file.modules) {
    std::vector<model::Name> missing;
    for (const LinkedKernel &kernel : linked.kernels)
      if (!kernel.hasCode())
        missing.push_back(kernel.name);
    if (missing.empty() || !linked.isFullyRead())
      continue;
    model::Finding &finding =
        findings.emplace_back(file.finding(model::Severity::Error, &linked.binary));
    finding.kernels = sortedNames(missing);
    finding.message = "no device code for " + kernelsPhrase(finding.kernels);
    finding.notes.push_back(format("registered by {0}, built for {1}", modulePhrase(linked),
                                   targetsPhrase(targetsOf(linked.module))));
    finding.runtimeError = missingNameError(vendorOf(linked.module));
    if (blameLinkTargets(linked, finding))
      continue;
    finding.fix = "make the device side define it; the file does not show why it is absent, but "
                  "one guess is __CUDA_ARCH__ or __HIP_DEVICE_COMPILE__ around it or its types";
    for (const model::Name name : llvm::ArrayRef(missing).take_front(kExamples)) {
      const model::Name nearest = nearestName(name, linked.module);
      if (nearest.empty()) {
        finding.notes.push_back("the host registers " + shortName(name.view()) +
                                ", and the images hold no kernel");
        continue;
      }
      showDifference(name, nearest, finding.notes);
      if (differsInNumbering(name, nearest))
        finding.fix = "the sides number lambdas differently, so other launches may run the wrong "
                      "kernel; compile with kernlink-cc";
    }
  }
}

} // namespace kernlink::rules
