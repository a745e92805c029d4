#include "launcher/nvcc/real_offsets.h"

#include "launcher/nvcc/reconcile.h"
#include "support/error.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;
using manifest::Layout;
using manifest::Member;
using manifest::Shape;

/// With a class's index: the kernel that measures it, and the file that this seems to be in.
constexpr StringRef kClassPrefix = "__kernlink_class_";

/// How the device's text can name the class. Empty if it cannot.
std::string nameOnDevice(const Layout &layout) {
  std::string name = layout.spelling;
  for (const StringRef scope : {"(anonymous namespace)::", "{anonymous}::"})
    name = llvm::join(llvm::split(name, scope), "");
  const bool hasUnnamedPart =
      llvm::any_of(std::initializer_list<StringRef>{"<lambda", "(lambda", "<unnamed", "(unnamed",
                                                    "__nv_dl_", "__nv_hdl_", ")::"},
                   [&](StringRef sign) { return StringRef(name).contains(sign); });
  return layout.shape != Shape::Struct || name.empty() || hasUnnamedPart ? "" : "struct ::" + name;
}

/// No cast can reach a base that a class has twice.
size_t timesInherited(uint64_t base, const Layout &heir, const std::vector<Layout> &layouts) {
  size_t count = 0;
  for (const Member &member : heir.members)
    if (isBase(member))
      count += (member.layout == base) + timesInherited(base, layouts[member.layout], layouts);
  return count;
}

/// The numbers that a kernel stores, in order. None for one that is no constant.
std::vector<std::optional<uint64_t>> storedBy(StringRef body) {
  std::vector<std::optional<uint64_t>> stored;
  llvm::StringMap<StringRef> registers;
  for (StringRef line : llvm::split(body, '\n')) {
    line = line.trim().rtrim(';');
    const auto [head, value] = line.rsplit(", ");
    if (line.starts_with("mov."))
      registers[head.substr(head.rfind('%'))] = value;
    if (!line.starts_with("st.volatile."))
      continue;
    uint64_t number = 0;
    const StringRef constant = value.starts_with("%") ? registers.lookup(value) : value;
    stored.push_back(constant.getAsInteger(10, number) ? std::nullopt : std::optional(number));
  }
  return stored;
}

} // namespace

RealOffsets::RealOffsets(std::vector<Layout> declared, const PreprocessedText &hostText)
    : layouts(std::move(declared)), suspicion(layouts.size()), holdsSuspect(layouts.size()) {
  // Where the data of each ends. A layout comes after those of its members.
  std::vector<uint64_t> dataEnd(layouts.size());
  for (const auto [index, layout] : llvm::enumerate(layouts)) {
    uint64_t &end = dataEnd[index];
    for (const Member &member : layout.members) {
      const uint64_t used = dataEnd[member.layout];
      // nvcc lists the members of a class whose padding may be in use in place of that class.
      if (used < layouts[member.layout].bits && layout.shape == Shape::Struct) {
        if (isBase(member) && used != 0 && end < member.bitOffset)
          suspicion[index] = "a later base that ends in padding";
        else if (!isBase(member) && hostText.declarationAt(member.place.file, member.place.line)
                                        .contains("no_unique_address"))
          suspicion[index] = "a [[no_unique_address]] member";
      }
      if (used != 0)
        end = std::max(end, member.bitOffset + used);
      if (holdsSuspect[member.layout])
        holdsSuspect[index] = true;
    }
    if (layout.isScalar() || layout.shape == Shape::Union || (layout.shape == Shape::Array && end))
      end = layout.bits;
    if (suspicion[index])
      holdsSuspect[index] = true;
  }
}

void RealOffsets::request(uint64_t index, bool wantsAll) {
  if (index >= layouts.size() || (!wantsAll && !holdsSuspect[index]) ||
      !visited.emplace(index, wantsAll).second)
    return;
  for (const Member &member : layouts[index].members)
    request(member.layout, wantsAll);
  if (nameOnDevice(layouts[index]).empty())
    giveUp(index);
  else if (!measured.contains(index))
    pending.insert(index);
}

void RealOffsets::giveUp(uint64_t index) {
  pending.erase(index);
  if (suspicion[index])
    missed =
        layouts[index].type.empty() ? "a class without a name" : "'" + layouts[index].type + "'";
}

/// It stores the size, and then an offset or -1 for each member.
std::string RealOffsets::kernelFor(uint64_t index) const {
  std::string body;
  for (const Member &member : layouts[index].members) {
    const Layout &type = layouts[member.layout];
    std::string object;
    if (isBase(member) && !nameOnDevice(type).empty() &&
        timesInherited(member.layout, layouts[index], layouts) == 1)
      object = format("({0} &)*t", nameOnDevice(type));
    else if (isIdentifier(member.name) && type.type != "bit-field")
      object = "t->" + member.name;
    body +=
        object.empty() ? "*o = -1; " : format("*o = &(const volatile char &)({0}) - p; ", object);
  }
  // A cast to a base treats a null pointer apart.
  return format("# 1 \"{0}{1}\"\nextern \"C\" __attribute__((global)) void {0}{1}(char *p, "
                "volatile long *o) {{ if (!p) return; auto *t = ({2} *)p; "
                "*o = (char *)(t + 1) - p; {3}}\n",
                kClassPrefix, index, nameOnDevice(layouts[index]), body);
}

std::string RealOffsets::probeText() const {
  if (pending.empty())
    return "";
  // These are the errors about private and protected names.
  std::string text = "\n#pragma nv_diag_suppress 265,269,410\n";
  for (const uint64_t index : pending)
    text += kernelFor(index);
  return text;
}

void RealOffsets::readResults(StringRef ptx) {
  for (const uint64_t index : std::exchange(pending, {})) {
    const StringRef rest = ptx.split(format(".entry {0}{1}(", kClassPrefix, index)).second;
    const std::vector<std::optional<uint64_t>> stored = storedBy(rest.split("\n}").first);
    if (stored.size() != 1 + layouts[index].members.size() || !stored.front()) {
      giveUp(index);
      continue;
    }
    Measurement &result = measured[index] = {8 * *stored.front()};
    for (const std::optional<uint64_t> offset : llvm::drop_begin(stored))
      result.bitOffsets.push_back(offset ? std::optional(8 * *offset) : std::nullopt);
  }
}

void RealOffsets::dropFailed(StringRef errors) {
  std::vector<uint64_t> blamed;
  for (const uint64_t index : pending)
    if (errors.contains(format("{0}{1}(1): error", kClassPrefix, index)))
      blamed.push_back(index);
  if (blamed.empty())
    blamed.assign(pending.begin(), pending.end());
  for (const uint64_t index : blamed)
    giveUp(index);
}

uint64_t RealOffsets::bitsOf(uint64_t index) const {
  const Layout &layout = layouts[index];
  if (layout.shape == Shape::Array && layout.bits != 0) {
    const uint64_t element = layout.members.front().layout;
    return layout.bits / layouts[element].bits * bitsOf(element);
  }
  const auto found = measured.find(index);
  return found == measured.end() ? layout.bits : found->second.bits;
}

std::string RealOffsets::noteOn(uint64_t index) const {
  for (const Member &member : layouts[index].members)
    if (!isBase(member) && bitsOf(member.layout) != layouts[member.layout].bits)
      return format("nvcc gives the member '{0}'{1} {2} on the device, where the host compiler "
                    "gives it {3}",
                    member.name,
                    layouts[member.layout].type.empty() ? ""
                                                        : " (" + layouts[member.layout].type + ")",
                    counted(bitsOf(member.layout) / 8, "byte"), layouts[member.layout].bits / 8);
  return suspicion[index] ? format("'{0}' has {1}, which nvcc lays out in a way of its own",
                                   layouts[index].type, suspicion[index])
                          : "";
}

std::pair<uint64_t, uint64_t> RealOffsets::addToBoth(uint64_t index, std::vector<Layout> &host,
                                                     std::vector<Layout> &device) const {
  std::map<std::pair<uint64_t, bool>, std::pair<uint64_t, uint64_t>> copies;
  // The size of a part matters only through what it moves, but an array has a stride.
  const auto copy = [&](const auto &self, uint64_t at,
                        bool hasOwnSize) -> std::pair<uint64_t, uint64_t> {
    if (const auto known = copies.find({at, hasOwnSize}); known != copies.end())
      return known->second;
    const Layout model = host[at].shape == Shape::Struct ? layouts[at] : host[at];
    const bool isArray = model.shape == Shape::Array;
    Layout onHost = host[at];
    onHost.members.clear();
    Layout onDevice = onHost;
    const auto found = measured.find(at);
    for (const auto [position, member] : llvm::enumerate(model.members)) {
      const auto [hostPart, devicePart] = self(self, member.layout, isArray);
      if (!isArray && !holdsData(host[hostPart], host))
        continue;
      onHost.members.emplace_back(member).layout = hostPart;
      Member &moved = onDevice.members.emplace_back(member);
      moved.layout = devicePart;
      if (found != measured.end())
        moved.bitOffset = found->second.bitOffsets[position].value_or(member.bitOffset);
    }
    if (hasOwnSize || isArray)
      onDevice.bits = bitsOf(at);
    onDevice.pointee = manifest::kNoLayout;
    onDevice.note = noteOn(at);
    host.push_back(std::move(onHost));
    device.push_back(std::move(onDevice));
    return copies[{at, hasOwnSize}] = {host.size() - 1, device.size() - 1};
  };
  return copy(copy, index, /*hasOwnSize=*/true);
}

Words offsetProbeCommand(Words frontEnd, StringRef input, const std::string &source) {
  removeWithValue(frontEnd, "-olto");
  // Without optimization, the differences of addresses would not become constants.
  std::erase_if(frontEnd, [&](StringRef word) {
    return llvm::is_contained({"-g", "-w", "-lto", "--gen_module_id_file", "--promote_warnings"},
                              word) ||
           word == input || word.starts_with("-O") || word.starts_with("--Ofast-compile");
  });
  for (const char *flag :
       {"--module_id_file_name", "--gen_c_file_name", "--stub_file_name", "--gen_device_file_name"})
    replaceValue(frontEnd, flag, source + flag);
  replaceValue(frontEnd, "-o", source + ".ptx");
  frontEnd.insert(frontEnd.end(), {"--gen_module_id_file", "-w", source});
  // The program's name holds a variable of nvcc's.
  const std::string program = std::exchange(frontEnd.front(), "cicc");
  frontEnd.insert(frontEnd.begin(), {"/bin/sh", "-c", format("exec \"{0}\" \"$@\"", program)});
  return frontEnd;
}

} // namespace kernlink::nvcc
