#include "launcher/compare/mismatch.h"

#include "launcher/compare/layout.h"
#include "launcher/compare/pairing.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

namespace kernlink::compare {
namespace {

using manifest::Entity;
using manifest::Place;

constexpr size_t kMaxNotesOfAKind = 3;
/// The most that a name or a member's path takes of a headline.
constexpr size_t kMaxHeadlineName = 64;

/// As titleOf, but a long name loses its template arguments and parameters.
std::string briefTitleOf(const Entity &entity) {
  std::string name = demangled(entity.symbol);
  if (name.size() > kMaxHeadlineName)
    name = shortened(entity.isKernel ? templateName(entity.symbol) : name, kMaxHeadlineName);
  return format("{0} '{1}'", entity.isKernel ? "kernel" : "device variable", name);
}

/// The first words in which two signatures differ. Those are the same for all that use one typedef.
std::string firstDifference(const Entity &host, const Entity &device) {
  const std::string onHost = demangled(host.symbol);
  const std::string onDevice = demangled(device.symbol);
  const size_t at = std::ranges::mismatch(onHost, onDevice).in1 - onHost.begin();
  const size_t start = llvm::StringRef(onHost).take_front(at).find_last_of("(<, ") + 1;
  const auto wordsOf = [&](llvm::StringRef text) {
    return text.slice(start, text.find_first_of("*&,>)", at)).rtrim();
  };
  const auto unqualified = [](llvm::StringRef words) { return words.split(" const").first; };
  return format("{0}|{1}", unqualified(wordsOf(onHost)), unqualified(wordsOf(onDevice)));
}

/// The line of the user's own code that has most to do with the entity.
Place blame(const Entity &entity) {
  std::vector<Place> places;
  for (const manifest::Site &site : llvm::reverse(entity.sites))
    places.push_back(site.place);
  places.push_back(entity.instantiation);
  for (const Place &place : places)
    if (place.line != 0 && !place.inSystemHeader)
      return place;
  return entity.place;
}

Mismatch makeMismatch(Mismatch::Kind kind, const Entity &host, const Entity *device,
                      const std::string &text) {
  Mismatch mismatch{kind, host, device ? device->symbol : "", {blame(host), text}};
  const Place &blamed = mismatch.headline.place;
  mismatch.root = blamed.line == 0 ? host.symbol : rootAt(blamed);
  mismatch.isInternal = device && device->isInternal && host.isInternal && host.isUsedByHost;
  if (host.instantiation.line != 0 && host.instantiation != blamed)
    mismatch.notes.push_back({host.instantiation, "the host side instantiates it here"});
  if (host.place != blamed)
    mismatch.notes.push_back({host.place, "the host side declares it here"});
  if (briefTitleOf(host) != titleOf(host))
    mismatch.notes.push_back({host.place, "in full, it is " + titleOf(host)});
  return mismatch;
}

/// Says what the device side has in place of a missing entity.
void explainMissing(const manifest::Manifest &device, Mismatch &mismatch) {
  const Entity &host = mismatch.host;
  std::vector<Remark> namesakes;
  std::vector<Remark> relatives;
  const Entity *relative = nullptr;
  for (const Entity &other : device.entities) {
    if (other.symbol == host.symbol && host.sites.empty())
      namesakes.push_back(
          {other.place, format("on the device it has {0}, and on the host {1}",
                               counted(other.values.size(), "parameter"), host.values.size())});
    else if (other.symbol == host.symbol)
      namesakes.push_back({blame(other), format("the device side gives the name {0} to this, which "
                                                "would be used in its place",
                                                host.symbol)});
    else if (other.place == host.place && relatives.size() < kMaxNotesOfAKind) {
      relatives.push_back({blame(other), "the device side has " + titleOf(other)});
      relative = &other;
    }
  }
  if (!namesakes.empty()) {
    mismatch.cause = "another has its name";
  } else if (relative && host.instantiation.line == 0) {
    mismatch.cause = "its signature differs";
    mismatch.root = firstDifference(host, *relative);
  }
  llvm::append_range(mismatch.notes, namesakes.empty() ? relatives : namesakes);
  if (namesakes.empty() && relatives.empty())
    mismatch.notes.push_back(
        {host.place, format("the device side never {0} it; look for an #if on __CUDA_ARCH__ or "
                            "__HIP_DEVICE_COMPILE__",
                            host.instantiation.line != 0 ? "instantiates" : "defines")});
}

std::string layoutHeadline(const Entity &host, size_t index, const LayoutDifference &difference) {
  const std::string &name = host.values[index].name;
  const bool isWhole = difference.path == name;
  std::string value = briefTitleOf(host);
  if (host.isKernel)
    value = format("parameter {0}{1} of {2}", index + 1,
                   isWhole && !name.empty() ? " ('" + name + "')" : "", value);
  if (isWhole)
    return value + " has a different layout on host and device";
  return format("'{0}' has a different layout on host and device, {1} {2}",
                shortened(difference.path, kMaxHeadlineName),
                difference.isBehindPointer ? "behind" : "in", value);
}

std::optional<Mismatch> compareValues(const Entity &host, const Entity &device,
                                      LayoutComparer &layouts) {
  std::optional<Mismatch> worst;
  for (size_t index = 0; index < std::min(host.values.size(), device.values.size()); ++index) {
    const manifest::Member &onHost = host.values[index];
    const manifest::Member &onDevice = device.values[index];
    std::optional<LayoutDifference> difference = layouts.compare(onHost, onDevice);
    if (!difference || (worst && !difference->isHarmful()))
      continue;
    Mismatch mismatch = makeMismatch(Mismatch::LayoutDiffers, host, &device,
                                     layoutHeadline(host, index, *difference));
    mismatch.notes.insert(mismatch.notes.begin(), difference->notes.begin(),
                          difference->notes.end());
    mismatch.cause = difference->cause;
    mismatch.culprit = difference->culprit;
    mismatch.root = difference->root;
    mismatch.mayBeHarmless = !difference->isHarmful();
    if (difference->isHarmful())
      return mismatch;
    worst = std::move(mismatch);
  }
  return worst;
}

} // namespace

std::string titleOf(const Entity &entity) {
  return format("{0} '{1}'", entity.isKernel ? "kernel" : "device variable",
                demangled(entity.symbol));
}

std::vector<Mismatch> findMismatches(const manifest::Manifest &host,
                                     const manifest::Manifest &device, bool comparesPointees) {
  std::vector<Mismatch> mismatches;
  LayoutComparer layouts(host, device, comparesPointees);
  llvm::StringSet<> registered;
  llvm::StringSet<> deviceNames;
  for (const Entity &entity : device.entities)
    deviceNames.insert(entity.symbol);
  const std::vector<const Entity *> partners = pairEntities(host, device);
  for (const auto [entity, partner] : llvm::zip(host.entities, partners)) {
    const auto add = [&](Mismatch::Kind kind, const char *text) -> Mismatch & {
      return mismatches.emplace_back(
          makeMismatch(kind, entity, partner, briefTitleOf(entity) + text));
    };
    if (!registered.insert(entity.symbol).second) {
      // Clang can register one declaration twice, which does no harm.
      const auto isOther = [&](const Entity &other) {
        return other.symbol == entity.symbol &&
               !std::ranges::equal(other.sites, entity.sites, mayBeSameSite);
      };
      if (llvm::any_of(host.entities, isOther))
        add(Mismatch::SharedName, " has the same device name as another in this file");
      continue;
    }
    if (!partner) {
      explainMissing(device, add(Mismatch::Missing, " is missing on the device side"));
      continue;
    }
    if (std::optional<Mismatch> differs = compareValues(entity, *partner, layouts))
      mismatches.push_back(std::move(*differs));
    if (partner->symbol != entity.symbol) {
      Mismatch &mismatch = add(Mismatch::TwoNames, " has two names");
      mismatch.root = withoutNumbers(entity.symbol);
      if (deviceNames.contains(entity.symbol))
        mismatch.cause = "another has its name";
      mismatch.notes = {{entity.place, "the host side calls it " + entity.symbol},
                        {partner->place, "the device side calls it " + partner->symbol}};
    } else if (entity.isUsedByHost && !partner->isUsedByHost) {
      // The repair keeps its name.
      add(Mismatch::Private, " is private to the device side, which never sees the host use it")
          .isInternal |= !entity.isInternal;
    }
  }
  return mismatches;
}

std::vector<manifest::Repair> repairsFor(const std::vector<Mismatch> &mismatches,
                                         const manifest::Manifest &device) {
  std::vector<manifest::Repair> repairs;
  llvm::StringSet<> inTheWay;
  for (const Mismatch &mismatch : mismatches) {
    if (mismatch.isRepairable()) {
      repairs.push_back({mismatch.deviceSymbol, mismatch.host.symbol});
      inTheWay.insert(mismatch.host.symbol);
    }
  }
  for (const manifest::Repair &repair : repairs)
    inTheWay.erase(repair.from);
  for (const Entity &entity : device.entities)
    if (inTheWay.contains(entity.symbol))
      repairs.push_back({entity.symbol, entity.symbol + "_device_only"});
  return repairs;
}

} // namespace kernlink::compare
