// Members that have one name on both sides must agree with each other. The rest may be named and
// grouped freely, as long as they come to the same scalars at the same offsets. A closure has no
// such freedom, and a union's other members need not agree at all. A name may occur twice in one
// class, since nvcc lists the members of some bases as the class's own.
#include "launcher/compare/layout.h"

#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace kernlink::compare {
namespace {

using manifest::Layout;
using manifest::Member;
using manifest::Shape;

/// Beyond this many parts, what is declared differently is compared by its size alone.
constexpr size_t kMaxParts = 1 << 17;
/// A chain of pointers may be of any length.
constexpr size_t kMaxPathLength = 400;

bool isRecord(const Layout &layout) { return !layout.isScalar() && layout.shape != Shape::Array; }

/// The vendors' half types hold an integer on one side and a floating-point number on the other.
bool isVendorsNumber(const Layout &host, const Layout &device) {
  return host.place.inSystemHeader && host.bits <= 32 && host.type == device.type &&
         (host.type.starts_with("__") || host.type.starts_with("hip_"));
}

std::string amount(uint64_t bits) {
  return bits % 8 == 0 ? counted(bits / 8, "byte") : counted(bits, "bit");
}

std::string position(uint64_t bits) {
  return bits % 8 == 0 ? format("offset {0}", bits / 8) : format("bit {0}", bits);
}

std::string typeAndSize(const Layout &layout) {
  return layout.type.empty() ? amount(layout.bits) : layout.type + ", " + amount(layout.bits);
}

std::string pathTo(const std::string &path, const Member &member) {
  if (member.name.empty() || path.empty())
    return path + member.name;
  return path + "." + member.name;
}

std::string lastPartOf(llvm::StringRef path) { return path.rsplit('.').second.str(); }

Remark describeCaptures(const Layout &closure, const std::vector<Layout> &layouts) {
  std::string text;
  for (const Member &capture : closure.members)
    text += format("{0}'{1}' ({2}) at {3}", text.empty() ? "" : ", ", capture.name,
                   typeAndSize(layouts[capture.layout]), position(capture.bitOffset));
  return {closure.place, "the lambda captures " + (text.empty() ? "nothing" : text)};
}

/// The scalars that some members come to, with their paths and offsets. A union counts as one.
class Scalars {
public:
  Scalars(const std::vector<Member> &members, const std::vector<Layout> &layouts)
      : layouts(layouts) {
    for (const Member &member : members)
      add(member);
    std::ranges::stable_sort(list, {}, &Member::bitOffset);
  }

  std::vector<Member> list;
  /// The list has all that start before this offset.
  uint64_t end = UINT64_MAX;

private:
  /// False once there are too many.
  bool add(const Member &member) {
    const Layout &layout = layouts[member.layout];
    if (++parts > kMaxParts) {
      end = std::min(end, member.bitOffset);
    } else if (layout.bits == 0) {
      return true;
    } else if (layout.isScalar() || layout.shape == Shape::Union) {
      list.push_back(member);
    } else if (layout.shape == Shape::Array) {
      const uint64_t element = layout.members.front().layout;
      const uint64_t stride = layouts[element].bits;
      for (uint64_t i = 0; stride != 0 && i < layout.bits / stride; ++i)
        if (!add({format("{0}[{1}]", member.name, i), member.bitOffset + (i * stride), element,
                  member.place}))
          break;
    } else {
      for (const Member &inner : layout.members)
        add({pathTo(member.name, inner), member.bitOffset + inner.bitOffset, inner.layout,
             inner.place});
    }
    return parts <= kMaxParts;
  }

  const std::vector<Layout> &layouts;
  size_t parts = 0;
};

bool differInKind(const Layout &a, const Layout &b) {
  return a.isScalar() && b.isScalar() && a.shape != b.shape;
}

} // namespace

std::string rootAt(const manifest::Place &place) {
  return format("{0}:{1}:{2}", place.file, place.line, place.column);
}

LayoutDifference LayoutComparer::bothSides(const std::string &cause, const std::string &path,
                                           Remark host, Remark device) const {
  host.text.insert(0, hostWhere + ", ");
  device.text.insert(0, deviceWhere + ", ");
  return {cause, path, {std::move(host), std::move(device)}};
}

std::optional<LayoutDifference> LayoutComparer::compare(const Member &host, const Member &device) {
  std::optional<LayoutDifference> difference =
      compare(host, device, host.name, /*comparesKinds=*/true);
  for (; !pending.empty() && !(difference && difference->isHarmful()); pending.pop_front()) {
    const Pointees next = pending.front();
    std::optional<LayoutDifference> behind =
        compare(next.host, next.device, next.host.name, /*comparesKinds=*/true);
    if (!behind)
      continue;
    behind->isBehindPointer = true;
    behind->isInCopiedData |=
        hostLayouts[next.host.layout].isCopied || deviceLayouts[next.device.layout].isCopied;
    if (!difference || behind->isHarmful())
      difference = std::move(behind);
  }
  if (difference && difference->root.empty())
    difference->root = rootAt(host.place) + host.name;
  // A pointer counts as equal before it is followed.
  if (difference && comparesPointees) {
    pending.clear();
    followed.clear();
    knownEqual.clear();
  }
  return difference;
}

void LayoutComparer::follow(const Member &host, const Member &device, const std::string &path) {
  const uint64_t onHost = hostLayouts[host.layout].pointee;
  const uint64_t onDevice = deviceLayouts[device.layout].pointee;
  // A side that does not know the type cannot be wrong about it.
  if (onHost >= hostLayouts.size() || onDevice >= deviceLayouts.size() ||
      hostLayouts[onHost].bits == 0 || deviceLayouts[onDevice].bits == 0 ||
      !followed.emplace(onHost, onDevice).second)
    return;
  const std::string first = shortened(path, kMaxPathLength) + "[0]";
  pending.push_back({{first, 0, onHost, host.place}, {first, 0, onDevice, device.place}});
}

std::optional<LayoutDifference> LayoutComparer::compare(const Member &host, const Member &device,
                                                        const std::string &path,
                                                        bool comparesKinds) {
  if (knownEqual.contains({host.layout, device.layout, comparesKinds}))
    return std::nullopt;
  const Layout &onHost = hostLayouts[host.layout];
  const Layout &onDevice = deviceLayouts[device.layout];
  const auto sizes = [&](const char *cause) {
    const std::string subject = path.empty() ? "it" : "'" + path + "'";
    LayoutDifference found =
        bothSides(cause + lastPartOf(path), path,
                  {host.place, format("{0} is {1}", subject, typeAndSize(onHost))},
                  {device.place, format("{0} is {1}", subject, typeAndSize(onDevice))});
    if (onHost.isScalar() && onDevice.isScalar())
      found.root = typeAndSize(onHost) + "|" + typeAndSize(onDevice);
    return found;
  };
  const auto haveOneStride = [&] {
    return hostLayouts[onHost.members.front().layout].bits ==
           deviceLayouts[onDevice.members.front().layout].bits;
  };

  std::optional<LayoutDifference> difference;
  if (isRecord(onHost) && isRecord(onDevice)) {
    difference = compareMembers(onHost, onDevice, path, comparesKinds);
  } else if (onHost.shape == Shape::Array && onDevice.shape == Shape::Array &&
             (onHost.bits != onDevice.bits || haveOneStride())) {
    difference = compare({"", 0, onHost.members.front().layout, host.place},
                         {"", 0, onDevice.members.front().layout, device.place}, path + "[0]",
                         comparesKinds);
  } else if (onHost.isScalar() && onDevice.isScalar()) {
    if (onHost.bits == onDevice.bits && comparesKinds && differInKind(onHost, onDevice))
      difference = sizes("kind");
    else if (comparesPointees)
      follow(host, device, path);
  } else if (onHost.bits == onDevice.bits) {
    difference = compareScalars({{path, 0, host.layout, host.place}},
                                {{path, 0, device.layout, device.place}}, host.place, device.place,
                                comparesKinds);
  }

  // The innermost cause comes first, and then what it does to the whole value.
  if (onHost.bits != onDevice.bits) {
    if (!difference)
      difference = sizes("size");
    else if (path == host.name)
      llvm::append_range(difference->notes, sizes("size").notes);
  }
  if (!difference) {
    knownEqual.insert({host.layout, device.layout, comparesKinds});
    return std::nullopt;
  }
  if (difference->culprit.empty() && onHost.spelling == onDevice.spelling)
    difference->culprit = onHost.spelling;
  if (difference->root.empty() && isRecord(onHost))
    difference->root = rootAt(onHost.place) + onHost.type;
  difference->isInCopiedData |= isRecord(onHost) && (onHost.isCopied || onDevice.isCopied);
  if (const Remark why{onDevice.place, onDevice.note};
      !why.text.empty() && !llvm::is_contained(difference->notes, why))
    difference->notes.push_back(why);
  return difference;
}

/// For each of the host's members, the device's that it must agree with, or null.
std::vector<const Member *> LayoutComparer::twinsOf(const Layout &host,
                                                    const Layout &device) const {
  std::vector<const Member *> twins(host.members.size());
  auto rest = llvm::to_vector(llvm::make_pointer_range(device.members));
  const auto pairBy = [&](auto belongTogether) {
    for (auto [member, twin] : llvm::zip(host.members, twins)) {
      if (twin)
        continue;
      const auto found =
          llvm::find_if(rest, [&](const Member *other) { return belongTogether(member, *other); });
      if (found != rest.end()) {
        twin = *found;
        rest.erase(found);
      }
    }
  };
  const auto haveOneName = [](const Member &a, const Member &b) {
    return !a.name.empty() && a.name == b.name;
  };
  pairBy([&](const Member &a, const Member &b) {
    return haveOneName(a, b) && a.bitOffset == b.bitOffset;
  });
  pairBy(haveOneName);
  if (host.shape != Shape::Union)
    pairBy([&](const Member &a, const Member &b) {
      const Layout &first = hostLayouts[a.layout];
      const Layout &second = deviceLayouts[b.layout];
      // A base may hold what is a member of the class itself on the other side.
      return a.name.starts_with("(") == b.name.starts_with("(") && a.bitOffset == b.bitOffset &&
             first.shape == second.shape && first.bits == second.bits && !first.isScalar();
    });
  return twins;
}

std::optional<LayoutDifference> LayoutComparer::compareMembers(const Layout &host,
                                                               const Layout &device,
                                                               const std::string &path,
                                                               bool comparesKinds) {
  if (host.shape == Shape::Closure && device.shape == Shape::Closure &&
      !std::ranges::equal(host.members, device.members, {}, &Member::name, &Member::name))
    return bothSides(host.members.size() == device.members.size() ? "capture order" : "captures",
                     path, describeCaptures(host, hostLayouts),
                     describeCaptures(device, deviceLayouts));
  comparesKinds &= !isVendorsNumber(host, device);

  std::vector<Member> hostRest;
  const std::vector<const Member *> twins = twinsOf(host, device);
  for (const auto [member, twin] : llvm::zip(host.members, twins)) {
    if (!twin) {
      hostRest.push_back(member);
      continue;
    }
    const std::string inner = pathTo(path, member);
    if (auto difference = compare(member, *twin, inner, comparesKinds))
      return difference;
    if (twin->bitOffset != member.bitOffset)
      return bothSides("offset" + member.name, inner,
                       {member.place, format("'{0}' is at {1}", inner, position(member.bitOffset))},
                       {twin->place, format("'{0}' is at {1}", inner, position(twin->bitOffset))});
  }
  if (host.shape == Shape::Union || device.shape == Shape::Union)
    return std::nullopt;
  std::vector<Member> deviceRest;
  const llvm::SmallPtrSet<const Member *, 8> paired(twins.begin(), twins.end());
  for (const Member &member : device.members)
    if (!paired.contains(&member))
      deviceRest.push_back(member);
  for (Member &member : llvm::concat<Member>(hostRest, deviceRest))
    member.name = pathTo(path, member);
  return compareScalars(hostRest, deviceRest, host.place, device.place, comparesKinds);
}

std::optional<LayoutDifference> LayoutComparer::compareScalars(const std::vector<Member> &host,
                                                               const std::vector<Member> &device,
                                                               const manifest::Place &hostPlace,
                                                               const manifest::Place &devicePlace,
                                                               bool comparesKinds) {
  Scalars ofHost(host, hostLayouts);
  Scalars ofDevice(device, deviceLayouts);
  std::vector<Member> &hostScalars = ofHost.list;
  std::vector<Member> &deviceScalars = ofDevice.list;
  for (std::vector<Member> *scalars : {&hostScalars, &deviceScalars})
    std::erase_if(*scalars, [&](const Member &scalar) {
      return scalar.bitOffset >= std::min(ofHost.end, ofDevice.end);
    });
  const auto [onHost, onDevice] =
      std::ranges::mismatch(hostScalars, deviceScalars, [&](const Member &a, const Member &b) {
        const Layout &first = hostLayouts[a.layout];
        const Layout &second = deviceLayouts[b.layout];
        return a.bitOffset == b.bitOffset && first.bits == second.bits &&
               !(comparesKinds && differInKind(first, second));
      });
  if (onHost == hostScalars.end() && onDevice == deviceScalars.end()) {
    for (const auto [a, b] : llvm::zip(hostScalars, deviceScalars))
      if (comparesPointees)
        follow(a, b, a.name);
    return std::nullopt;
  }

  const auto describe = [](const Member &scalar, const std::vector<Layout> &layouts) {
    return Remark{scalar.place,
                  format("'{0}' ({1}) is at {2}", scalar.name, typeAndSize(layouts[scalar.layout]),
                         position(scalar.bitOffset))};
  };
  const char *lacking = "there is no such member";
  const Member &odd = onHost == hostScalars.end() ? *onDevice : *onHost;
  return bothSides("member" + lastPartOf(odd.name), odd.name,
                   onHost == hostScalars.end() ? Remark{hostPlace, lacking}
                                               : describe(*onHost, hostLayouts),
                   onDevice == deviceScalars.end() ? Remark{devicePlace, lacking}
                                                   : describe(*onDevice, deviceLayouts));
}

} // namespace kernlink::compare
