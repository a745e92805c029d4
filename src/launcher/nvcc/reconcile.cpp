#include "launcher/nvcc/reconcile.h"

#include "launcher/compare/pairing.h"
#include "launcher/nvcc/device_probe.h"
#include "launcher/nvcc/type_table.h"
#include "support/error.h"

#include <deque>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;
using manifest::Entity;
using manifest::Layout;
using manifest::Member;
using manifest::Shape;
using manifest::Site;

bool isSameLambda(const Site &host, const manifest::Place &device, const PreprocessedText &text) {
  if (host.place.file != device.file)
    return false;
  // An #if may choose between two heads of one lambda.
  return host.place.line == device.line ||
         llvm::any_of(text.lambdasIn(device.file, device.line, device.line),
                      [&](LambdaLines lines) { return lines.body == host.end.front().offset; });
}

/// Whether the device has a part's members in place of the part, or the other way round.
bool isRegrouped(const Layout &host, const Layout &device) {
  const auto basesOf = [](const Layout &layout) {
    std::vector<StringRef> names;
    for (const Member &member : layout.members)
      if (isBase(member))
        names.emplace_back(member.name);
    return names;
  };
  return basesOf(host) != basesOf(device) || llvm::any_of(device.members, [&](const Member &each) {
           return each.name.starts_with(kLoweredPrefix) && !isMadeUpName(each.name) &&
                  std::ranges::find(host.members, each.name, &Member::name) == host.members.end();
         });
}

/// Replaces the first struct that `isLone` accepts with its members.
bool dissolveOne(Layout &layout, const std::vector<Layout> &layouts,
                 llvm::function_ref<bool(const Member &)> isLone) {
  const auto part = llvm::find_if(layout.members, [&](const Member &member) {
    return layouts[member.layout].shape == Shape::Struct && isLone(member);
  });
  if (part == layout.members.end())
    return false;
  std::vector<Member> inner = layouts[part->layout].members;
  for (Member &member : inner)
    member.bitOffset += part->bitOffset;
  layout.members.insert(layout.members.erase(part), inner.begin(), inner.end());
  return true;
}

bool dissolveOneWithoutTwin(Layout &layout, const std::vector<Layout> &layouts, const Layout &other,
                            const std::vector<Layout> &otherLayouts) {
  return dissolveOne(layout, layouts, [&](const Member &member) {
    const Layout &type = layouts[member.layout];
    const bool hasOwnName = std::ranges::count(layout.members, member.name, &Member::name) == 1 &&
                            std::ranges::count(other.members, member.name, &Member::name) == 1;
    return llvm::none_of(other.members, [&](const Member &twin) {
      const Layout &twinType = otherLayouts[twin.layout];
      return twinType.shape == Shape::Struct && twinType.type == type.type &&
             ((hasOwnName && twin.name == member.name) ||
              (twin.bitOffset == member.bitOffset && twinType.bits == type.bits));
    });
  });
}

/// The prefix of such a member has no clear end, so its name is one of the host's that fits.
void restoreInnerNames(const Layout &host, Layout &device) {
  for (const bool mustBeInPlace : {true, false}) {
    for (Member &member : device.members) {
      StringRef best;
      for (const Member &known : host.members) {
        const auto isTwin = [&](const Member &other) {
          return other.name == known.name && other.bitOffset == known.bitOffset;
        };
        if (member.name.starts_with(kLoweredPrefix) && known.name.size() > best.size() &&
            member.name.ends_with("_" + known.name) && llvm::none_of(device.members, isTwin) &&
            (!mustBeInPlace || member.bitOffset == known.bitOffset))
          best = known.name;
      }
      if (!best.empty())
        member.name = best;
    }
  }
}

class Aligner {
public:
  Aligner(manifest::Manifest &host, manifest::Manifest &device)
      : hostLayouts(host.layouts), deviceLayouts(device.layouts) {}

  void add(uint64_t host, uint64_t device) {
    if (host < hostLayouts.size() && device < deviceLayouts.size() &&
        result.pairs.emplace(host, device).second)
      pending.emplace_back(host, device);
  }

  Alignment run() {
    for (; !pending.empty(); pending.pop_front())
      align(hostLayouts[pending.front().first], deviceLayouts[pending.front().second]);
    return std::move(result);
  }

private:
  void align(Layout &host, Layout &device) {
    if (host.shape == Shape::Integer && host.bits == 128 && device.bits == 64 &&
        device.spelling.starts_with(kLongPrefix))
      result.tooNarrow.insert(device.spelling);
    add(host.pointee, device.pointee);
    if (host.shape == Shape::Struct && device.shape == Shape::Struct)
      device.spelling = host.spelling;
    // A captured array is wrapped in a struct on the host.
    if (host.type == "__nv_lambda_array_wrapper" && host.members.size() == 1)
      host = Layout(hostLayouts[host.members.front().layout]);
    if (host.shape == Shape::Closure && device.shape == Shape::Closure) {
      for (auto [onHost, onDevice] : llvm::zip(host.members, device.members))
        if (onHost.name.empty())
          onHost.name = onDevice.name;
    } else if (!isOpaque(host) && isRegrouped(host, device)) {
      while (dissolveOne(host, hostLayouts, isBase) || dissolveOne(device, deviceLayouts, isBase) ||
             dissolveOneWithoutTwin(host, hostLayouts, device, deviceLayouts) ||
             dissolveOneWithoutTwin(device, deviceLayouts, host, hostLayouts)) {
      }
      restoreInnerNames(host, device);
    }
    std::vector<Member> rest = device.members;
    for (const Member &member : host.members) {
      auto twin = llvm::find_if(rest, [&](const Member &other) {
        return other.name == member.name && other.bitOffset == member.bitOffset;
      });
      if (twin == rest.end())
        twin = std::ranges::find(rest, member.name, &Member::name);
      if (twin != rest.end()) {
        add(member.layout, twin->layout);
        rest.erase(twin);
      }
    }
  }

  std::vector<Layout> &hostLayouts;
  std::vector<Layout> &deviceLayouts;
  std::deque<std::pair<uint64_t, uint64_t>> pending;
  Alignment result;
};

} // namespace

bool isBase(const Member &member) { return member.name.starts_with(kBasePrefix); }

bool isMadeUpName(StringRef name) {
  return name.consume_front("__T") && !name.empty() && name.ltrim("0123456789").empty();
}

std::vector<uint64_t> closuresIn(const Entity &entity, const std::vector<Layout> &layouts) {
  std::vector<uint64_t> closures;
  std::set<uint64_t> seen;
  std::vector<uint64_t> stack;
  const auto push = [&](const std::vector<Member> &members) {
    for (const Member &member : llvm::reverse(members))
      stack.push_back(member.layout);
  };
  for (push(entity.values); !stack.empty();) {
    const uint64_t index = stack.back();
    stack.pop_back();
    if (!seen.insert(index).second)
      continue;
    if (layouts[index].shape == Shape::Closure)
      closures.push_back(index);
    push(layouts[index].members);
  }
  return closures;
}

Site siteOf(const manifest::Place &introducer, uint64_t bodyLine) {
  const manifest::Origin origin = {{introducer.file, bodyLine}};
  return {"lambda", introducer, origin, origin};
}

std::string identityOf(const Entity &entity) {
  // The sides spell a lambda's type differently, so only the kernel's place is common to both.
  return entity.sites.empty() ? entity.symbol
                              : format("{0}:{1}", entity.place.file, entity.place.line);
}

void identifyLambdas(const manifest::Manifest &host, manifest::Manifest &device,
                     const PreprocessedText &deviceText) {
  llvm::StringMap<const Entity *> bySymbol;
  for (const Entity &entity : host.entities)
    bySymbol[entity.symbol] = &entity;
  for (Entity &entity : device.entities) {
    std::vector<manifest::Place> lambdas;
    for (const uint64_t closure : closuresIn(entity, device.layouts))
      lambdas.push_back(device.layouts[closure].place);
    const auto isSame = [&](const Site &site, const manifest::Place &place) {
      return isSameLambda(site, place, deviceText);
    };
    // Their order may differ with the captures, and a side may not list one that holds no data.
    const auto hasTwinIn = [&](const Site &site) {
      return llvm::any_of(lambdas, [&](const auto &place) { return isSame(site, place); });
    };
    if (const Entity *namesake = bySymbol.lookup(entity.symbol);
        namesake &&
        (namesake->sites.size() != lambdas.size() || llvm::all_of(namesake->sites, hasTwinIn))) {
      entity.sites = namesake->sites;
      entity.identity = namesake->identity;
      continue;
    }
    for (const manifest::Place &place : lambdas) {
      uint64_t bodyLine = place.line;
      for (const LambdaLines lines : deviceText.lambdasIn(place.file, place.line, place.line))
        bodyLine = lines.body;
      entity.sites.push_back(siteOf(place, bodyLine));
    }
    entity.identity = identityOf(entity);
  }
}

bool holdsData(const Layout &layout, const std::vector<Layout> &layouts) {
  if (layout.isScalar() || isOpaque(layout))
    return true;
  if (layout.shape == Shape::Array)
    return layout.bits != 0 && holdsData(layouts[layout.members.front().layout], layouts);
  return !layout.members.empty();
}

void dropEmptyMembers(manifest::Manifest &side) {
  // A layout comes after those of its members.
  for (Layout &layout : side.layouts)
    if (layout.shape != Shape::Array)
      std::erase_if(layout.members, [&](const Member &member) {
        return !holdsData(side.layouts[member.layout], side.layouts);
      });
}

bool takeDifferentNumbers(const Entity &onHost, const manifest::Manifest &host,
                          const Entity &onDevice, const manifest::Manifest &device) {
  const auto isNumber = [](const Layout *layout) {
    return layout->isScalar() && layout->bits != 0;
  };
  return llvm::any_of(llvm::zip(onHost.values, onDevice.values), [&](const auto &values) {
    const Layout *a = &host.layouts[std::get<0>(values).layout];
    const Layout *b = &device.layouts[std::get<1>(values).layout];
    if (a->pointee != manifest::kNoLayout && b->pointee != manifest::kNoLayout) {
      a = &host.layouts[a->pointee];
      b = &device.layouts[b->pointee];
    }
    return isNumber(a) && isNumber(b) && (a->shape != b->shape || a->bits != b->bits);
  });
}

Alignment alignMembers(manifest::Manifest &host, manifest::Manifest &device) {
  Aligner aligner(host, device);
  for (const auto [entity, partner] : llvm::zip(host.entities, compare::pairEntities(host, device)))
    if (partner)
      for (const auto [onHost, onDevice] : llvm::zip(entity.values, partner->values))
        aligner.add(onHost.layout, onDevice.layout);
  return aligner.run();
}

} // namespace kernlink::nvcc
