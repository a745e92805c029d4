#include "launcher/nvcc/comparison.h"

#include "launcher/compare/layout.h"
#include "launcher/compare/pairing.h"
#include "launcher/nvcc/device_probe.h"
#include "launcher/nvcc/type_table.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;
using manifest::Entity;

constexpr size_t kMaxQuotedError = 200;

llvm::Error probeFailure(StringRef side, const process::Outcome &outcome) {
  StringRef cause = StringRef(outcome.err).trim().split('\n').first;
  if (const size_t at = outcome.err.find("error: "); at != std::string::npos)
    cause = StringRef(outcome.err).substr(at + strlen("error: ")).split('\n').first;
  return fail("the host compiler cannot lay out the types of {0}: {1}", side,
              cause.empty() ? format("it ends with status {0}", outcome.status)
                            : shortened(cause, kMaxQuotedError));
}

/// Whether the layout is one of `wanted`, or has one as a part.
bool holdsAny(uint64_t index, const std::set<uint64_t> &wanted,
              const std::vector<manifest::Layout> &layouts) {
  return wanted.contains(index) ||
         llvm::any_of(layouts[index].members, [&](const manifest::Member &member) {
           return holdsAny(member.layout, wanted, layouts);
         });
}

/// A copy of the device's layout that ends where the host's does. nvcc gives some classes more room
/// than their members take, such as std::span<T, 4>. At the end of a parameter that does no harm.
uint64_t withHostsEnd(uint64_t onHost, uint64_t onDevice, const std::vector<manifest::Layout> &host,
                      std::vector<manifest::Layout> &device) {
  const manifest::Layout &model = host[onHost];
  if (model.members.empty() || device[onDevice].members.empty() ||
      model.shape == manifest::Shape::Array || model.shape == manifest::Shape::Union)
    return onDevice;
  manifest::Layout copy = device[onDevice];
  copy.bits = model.bits;
  if (manifest::Member &last = copy.members.back(); last.name == model.members.back().name)
    last.layout = withHostsEnd(model.members.back().layout, last.layout, host, device);
  device.push_back(std::move(copy));
  return device.size() - 1;
}

} // namespace

Comparison::Comparison(const Listing &listing, const Unit &unit, PreprocessedFiles &texts,
                       process::Scratch &scratch)
    : listing(listing), unit(unit), texts(texts), scratch(scratch),
      compile(expandResponseFiles(listing.steps[unit.compile].words)) {
  // Named as under Clang, so that one comment accepts a mismatch for both.
  for (const size_t step : unit.devices)
    devices.push_back({step,
                       "sm_" + valueOf(listing.steps[step].words, "-arch").split('_').second.str(),
                       scratch.newPath(".o")});
}

std::optional<Words> Comparison::commandOrEnd(llvm::Expected<std::optional<Words>> next) {
  if (next && *next)
    return std::move(*next);
  if (!next)
    obstacle = llvm::toString(next.takeError());
  ++probesDone;
  return std::nullopt;
}

std::optional<Words> Comparison::probeHost(const process::Outcome *previous) {
  return commandOrEnd(advanceHost(previous));
}

std::optional<Words> Comparison::probeDevice(size_t which, const process::Outcome *previous) {
  return commandOrEnd(advanceDevice(devices[which], previous));
}

llvm::Expected<std::optional<Words>> Comparison::startHostProbe(const ProbeExtras &extras) {
  const Step &frontEnd = listing.steps[unit.frontEnd];
  KL_TRY(const std::string hostText, readFile(frontEnd.output));
  KL_TRY(const std::string stubText,
         readFile(valueOf(listing.steps[unit.stubWriter].words, "--stub_file_name")));
  KL_TRY(const Stub stub, parseStub(stubText));
  KL_TRY(hostProbe, makeHostProbe(hostText, stub, extras));
  const std::string source = scratch.newPath(".cpp");
  KL_CHECK(writeFiles({{source, std::exchange(hostProbe.source, {})}}));
  hostCommand = hostProbeCommand(compile, frontEnd.output, hasFlag(frontEnd.words, {"--clang"}),
                                 source, scratch.newPath(".o"));
  return hostCommand;
}

llvm::Expected<std::optional<Words>> Comparison::advanceHost(const process::Outcome *previous) {
  const PreprocessedText &text = texts.at(listing.inputOf(unit.frontEnd));
  ProbeExtras extras = hostProbe.extras;
  if (!previous) {
    // The host compiler would not describe what only device code uses.
    extras.named = externalSymbolsIn(readFileOrNothing(listing.steps[unit.stubWriter].output));
    if (!extras.named.empty())
      std::erase_if(extras.named, [names = text.deviceNames()](const std::string &symbol) {
        return !names.contains(plainName(symbol));
      });
    return startHostProbe(extras);
  }
  if (previous->status != 0) {
    // Headers that were preprocessed for optimized code may need their constants propagated.
    if (!hasFlag(hostCommand, {"-O1"}) && hasFlagStartingWith(compile, {"-O"})) {
      hostCommand.insert(hostCommand.end(), {"-O1", "-fno-inline"});
      return hostCommand;
    }
    llvm::Error failure = probeFailure("the host side", *previous);
    if (!extras.marksCopies || host)
      return failure;
    obstacle = llvm::toString(std::move(failure));
    return startHostProbe({.marksCopies = false});
  }
  places.learnFiles(text);
  const bool isFirstResult = !host;
  KL_TRY(host, readHostSide(valueOf(hostCommand, "-o").str(), hostProbe, text, places));
  if (host->undescribed.empty())
    return std::nullopt;
  if (!isFirstResult || !extras.marksCopies)
    return fail("the host compiler does not describe '{0}'", demangled(host->undescribed.front()));
  llvm::append_range(extras.named, host->undescribed);
  return startHostProbe(extras);
}

llvm::Expected<std::optional<Words>> Comparison::advanceDevice(Device &device,
                                                               const process::Outcome *previous) {
  const Step &frontEnd = listing.steps[device.step];
  if (!previous) {
    device.side.reset();
    KL_TRY(const std::string text, readFile(valueOf(frontEnd.words, "--gen_device_file_name")));
    KL_TRY(const std::string stubText, readFile(valueOf(frontEnd.words, "--stub_file_name")));
    KL_TRY(const Stub stub, parseStub(stubText));
    const std::string source = scratch.newPath(".c");
    KL_CHECK(writeFiles({{source, makeDeviceProbe(text, stub, device.widened)}}));
    return deviceProbeCommand(compile, source, device.object);
  }
  if (previous->status != 0)
    return probeFailure("the device side", *previous);
  places.learnFiles(texts.at(listing.inputOf(device.step)));
  KL_TRY(const std::string code, readFile(frontEnd.output));
  KL_TRY(device.side, readDeviceSide(device.object, code, places));
  return std::nullopt;
}

void Comparison::reconcile(size_t which, Runner run) {
  Device &device = devices[which];
  while (device.side) {
    manifest::Manifest &manifest = device.side->manifest;
    identifyLambdas(host->manifest, manifest, texts.at(listing.inputOf(device.step)));
    dropEmptyMembers(manifest);
    const Alignment alignment = alignMembers(host->manifest, manifest);
    if (alignment.tooNarrow.empty()) {
      holdToRealOffsets(device, alignment, run);
      return holdToRealSizes(device);
    }
    device.widened.insert(alignment.tooNarrow.begin(), alignment.tooNarrow.end());
    if (const std::optional<Words> command = probeDevice(which, nullptr)) {
      const process::Outcome outcome = run(*command);
      probeDevice(which, &outcome);
    }
  }
}

void Comparison::forEachValue(DeviceSide &device, llvm::function_ref<void(const Value &)> visit) {
  const std::vector<manifest::Layout> &layouts = device.manifest.layouts;
  const auto partners = compare::pairEntities(host->manifest, device.manifest);
  for (const auto [entity, partner] : llvm::zip(host->manifest.entities, partners)) {
    if (!partner)
      continue;
    Entity &onDevice = device.manifest.entities[partner - device.manifest.entities.data()];
    const std::vector<uint64_t> sizes = device.realSizes.lookup(onDevice.symbol);
    for (const auto [index, value] : llvm::enumerate(onDevice.values)) {
      if (index >= entity.values.size())
        break;
      const manifest::Layout &onHost = host->manifest.layouts[entity.values[index].layout];
      const manifest::Layout &probed = layouts[value.layout];
      const bool isEmpty =
          !holdsData(probed, layouts) && !holdsData(onHost, host->manifest.layouts);
      // C gives an empty struct no size.
      const uint64_t bits = isEmpty                                  ? onHost.bits
                            : sizes.size() == onDevice.values.size() ? 8 * sizes[index]
                                                                     : probed.bits;
      visit({entity, entity.values[index], value, isEmpty, bits});
    }
  }
}

void Comparison::measure(const Device &device, Runner run) {
  const std::string &input = listing.inputOf(device.step);
  for (std::string probe; !(probe = realOffsets->probeText()).empty();) {
    const std::string source = scratch.newPath(".ii");
    process::Outcome outcome{1};
    if (!llvm::errorToBool(writeFiles({{source, readFileOrNothing(input) + probe}})))
      outcome = run(offsetProbeCommand(listing.steps[device.step].words, input, source));
    if (outcome.status == 0)
      realOffsets->readResults(readFileOrNothing(source + ".ptx"));
    else
      realOffsets->dropFailed(outcome.out + outcome.err);
  }
  if (!realOffsets->unmeasured().empty())
    obstacle = format("nvcc may move the members of {0}, and they could not be measured",
                      realOffsets->unmeasured());
}

/// Only a class that both sides declare alike is measured, so one result serves every target.
void Comparison::holdToRealOffsets(Device &device, const Alignment &alignment, Runner run) {
  std::vector<manifest::Layout> &layouts = device.side->manifest.layouts;
  compare::LayoutComparer comparer(host->manifest, device.side->manifest,
                                   /*comparesPointees=*/false);
  const auto agree = [&](uint64_t onHost, uint64_t onDevice) {
    return !comparer.compare({"", 0, onHost, {}}, {"", 0, onDevice, {}});
  };
  forEachValue(*device.side, [&](const Value &value) {
    if (!value.isEmpty && value.realBits != layouts[value.onDevice.layout].bits &&
        agree(value.onHost.layout, value.onDevice.layout))
      realOffsets->request(value.onHost.layout, /*wantsAll=*/true);
  });
  std::vector<std::pair<uint64_t, uint64_t>> alike;
  for (const auto &[onHost, onDevice] : alignment.pairs) {
    if (layouts[onDevice].shape != manifest::Shape::Struct ||
        !holdsData(layouts[onDevice], layouts) || !agree(onHost, onDevice))
      continue;
    alike.emplace_back(onHost, onDevice);
    realOffsets->request(onHost, /*wantsAll=*/false);
  }
  measure(device, run);
  std::vector<manifest::Layout> &hostLayouts = host->manifest.layouts;
  for (const auto &[onHost, onDevice] : alike) {
    if (!realOffsets->isRequested(onHost))
      continue;
    if (const auto [declared, real] = realOffsets->addToBoth(onHost, hostLayouts, layouts);
        !agree(declared, real)) {
      hostLayouts[onHost] = hostLayouts[declared];
      layouts[onDevice] = layouts[real];
      device.measured.insert(onDevice);
    }
  }
}

/// The PTX has the last word on a value's size. If the probe disagrees, its offsets mean nothing.
void Comparison::holdToRealSizes(Device &device) {
  std::vector<manifest::Layout> &layouts = device.side->manifest.layouts;
  forEachValue(*device.side, [&](const Value &value) {
    uint64_t &index = value.onDevice.layout;
    const bool isExplained = holdsAny(index, device.measured, layouts);
    if (isExplained && value.entity.isKernel) {
      index = withHostsEnd(value.onHost.layout, index, host->manifest.layouts, layouts);
      return;
    }
    if (value.realBits == layouts[index].bits)
      return;
    if (value.realBits == host->manifest.layouts[value.onHost.layout].bits && !value.isEmpty &&
        !isExplained)
      obstacle = format("only the size of '{0}' in {1} could be compared", value.onDevice.name,
                        compare::titleOf(value.entity));
    manifest::Layout real = isExplained ? layouts[index] : opaque(layouts[index], 0);
    real.bits = value.realBits;
    layouts.push_back(std::move(real));
    index = layouts.size() - 1;
  });
}

/// The captures are part of a lambda's type on the host, so a kernel whose lambda captures
/// something else also has another name. That is one fault, not two.
void Comparison::adoptDeviceNames(const manifest::Manifest &device) {
  std::vector<Entity> &entities = host->manifest.entities;
  for (const compare::Mismatch &mismatch : compare::findMismatches(host->manifest, device))
    if (mismatch.kind == compare::Mismatch::LayoutDiffers &&
        std::ranges::find(entities, mismatch.deviceSymbol, &Entity::symbol) == entities.end())
      std::ranges::find(entities, mismatch.host.symbol, &Entity::symbol)->symbol =
          mismatch.deviceSymbol;
}

/// nvcc's stubs spell a parameter with its typedef, and so bind `f(double*)` to `f(float*)`. Where
/// the numbers really differ, the kernel gets its own name back, for which the device has nothing.
void Comparison::restoreHostNames(const manifest::Manifest &device) {
  const auto partners = compare::pairEntities(host->manifest, device);
  for (auto [entity, partner] : llvm::zip(host->manifest.entities, partners)) {
    const std::string own = host->ownSymbols.lookup(entity.symbol);
    if (partner && !own.empty() && entity.sites.empty() &&
        demangled(own) != demangled(entity.symbol) &&
        takeDifferentNumbers(entity, host->manifest, *partner, device))
      entity.symbol = entity.identity = own;
  }
}

std::optional<Sides> Comparison::finish(Runner run) {
  if (!host)
    return std::nullopt;
  dropEmptyMembers(host->manifest);
  realOffsets.emplace(std::move(host->asDeclared), texts.at(listing.inputOf(unit.frontEnd)));
  Sides sides{.registrations = hostProbe.registered.size()};
  for (const auto [which, device] : llvm::enumerate(devices)) {
    reconcile(which, run);
    if (!device.side)
      return std::nullopt;
    if (device.step == unit.stubWriter) {
      restoreHostNames(device.side->manifest);
      adoptDeviceNames(device.side->manifest);
    }
    sides.devices.push_back({device.target, std::move(device.side->manifest)});
  }
  for (const Sides::Device &device : sides.devices) {
    llvm::StringSet<> defined;
    for (const Entity &entity : device.manifest.entities)
      defined.insert(entity.symbol);
    std::erase_if(host->manifest.entities, [&](const Entity &entity) {
      return host->dispensable.contains(entity.symbol) && !defined.contains(entity.symbol);
    });
  }
  sides.host = std::move(host->manifest);
  return sides;
}

} // namespace kernlink::nvcc
