// A layout has sizes and offsets, but no alignments. So each member is first given the place that
// its scalars would give it, and `alignas`, `packed` or padding is added where it lies elsewhere.
#include "reduce/class_text.h"

#include "launcher/nvcc/reconcile.h"
#include "launcher/nvcc/token_reader.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>

namespace kernlink::reduce {
namespace {

using manifest::Layout;
using manifest::Member;
using manifest::Shape;

constexpr uint64_t kMaxAlignmentBits = 8 * 128;

std::string integerOf(uint64_t bits) {
  constexpr const char *kNames[] = {"char", "short", "int", "long long", "__int128"};
  return kNames[std::min<size_t>(llvm::Log2_64(std::max<uint64_t>(bits / 8, 1)), 4)];
}

/// The smallest alignment above `natural` that moves `from` to `to`, or 0.
uint64_t alignmentBetween(uint64_t from, uint64_t to, uint64_t natural) {
  for (uint64_t bits = 2 * natural; bits <= kMaxAlignmentBits; bits *= 2)
    if (llvm::alignTo(from, bits) == to)
      return bits;
  return 0;
}

class ClassWriter {
public:
  ClassWriter(const std::vector<Layout> &layouts, const ClassStyle &style)
      : layouts(layouts), style(style) {}

  std::optional<std::vector<Line>> write(uint64_t index) {
    outermost = index;
    const std::string name = define(index, /*mayBeOverlapped=*/false);
    if (!isComplete || layouts[index].isScalar() || layouts[index].shape == Shape::Array)
      return std::nullopt;
    lines.push_back({"kernel", format("__global__ void kernel({0} value) {{}", name)});
    return std::move(lines);
  }

private:
  uint64_t alignmentOf(const Layout &layout) const {
    uint64_t bits = layout.isScalar() ? llvm::PowerOf2Ceil(std::max<uint64_t>(layout.bits, 8)) : 8;
    for (const Member &member : layout.members)
      bits = std::max(bits, alignmentOf(layouts[member.layout]));
    while (bits > 8 && layout.bits % bits != 0 && !layout.isScalar())
      bits /= 2;
    return bits;
  }

  /// "float scale[4]".
  std::string declare(const std::string &name, uint64_t index, bool mayBeOverlapped) {
    const Layout &layout = layouts[index];
    if (layout.shape == Shape::Array) {
      const uint64_t element = layout.members.front().layout;
      return declare(
          format("{0}[{1}]", name, layout.bits / std::max<uint64_t>(layouts[element].bits, 1)),
          element, /*mayBeOverlapped=*/false);
    }
    if (layout.type == "bit-field")
      return format("{0} {1} : {2}", integerOf(layout.bits > 32 ? 64 : 32), name, layout.bits);
    if (layout.isPointer())
      return "void *" + name;
    if (layout.shape == Shape::Float)
      return (layout.bits == 32   ? "float "
              : layout.bits == 64 ? "double "
              : layout.bits == 16 ? "_Float16 "
                                  : "long double ") +
             name;
    if (!layout.isScalar() && (mayBeOverlapped || style.isKept(layout)))
      return define(index, mayBeOverlapped) + " " + name;
    const uint64_t unit = alignmentOf(layout);
    return integerOf(unit) + " " + name +
           (layout.bits > unit ? format("[{0}]", layout.bits / unit) : "");
  }

  /// Instances of one template need names of their own.
  std::string nameFor(const Layout &layout) {
    const std::string base = nvcc::isIdentifier(layout.type) ? layout.type : "Unnamed";
    std::string name = base;
    for (unsigned number = 2; !taken.insert(name).second; ++number)
      name = format("{0}_{1}", base, number);
    return name;
  }

  std::string define(uint64_t index, bool mayBeOverlapped) {
    if (names.contains(index))
      return names[index];
    const Layout &layout = layouts[index];
    const std::string name = names[index] = nameFor(layout);
    std::vector<std::string> bases;
    std::vector<Line> body;
    const auto add = [&](const std::string &key, const std::string &text) {
      body.push_back({name + "::" + key, "  " + text + ";"});
    };
    uint64_t end = 0;
    uint64_t alignment = alignmentOf(layout);
    for (const auto [position, member] : llvm::enumerate(layout.members)) {
      const Layout &type = layouts[member.layout];
      const uint64_t from = std::exchange(end, std::max(end, member.bitOffset + type.bits));
      if (nvcc::isBase(member)) {
        bases.push_back(define(member.layout, /*mayBeOverlapped=*/true));
        end = type.members.empty() ? from : end;
        continue;
      }
      const std::string field = member.name.empty() ? format("unnamed{0}", position) : member.name;
      isComplete &= nvcc::isIdentifier(field);
      const bool isShared = style.hasNoUniqueAddress && style.hasNoUniqueAddress(member);
      std::string text = declare(field, member.layout, isShared);
      const uint64_t natural = alignmentOf(type);
      const bool isBitField = type.type == "bit-field";
      if (!isBitField && member.bitOffset % natural != 0) {
        text += " __attribute__((packed))";
      } else if (!isBitField && member.bitOffset > llvm::alignTo(from, natural)) {
        const uint64_t wider = alignmentBetween(from, member.bitOffset, natural);
        if (wider != 0 && layout.bits % wider == 0) {
          text.insert(0, format("alignas({0}) ", wider / 8));
          alignment = std::max(alignment, wider);
        } else {
          add("before " + field,
              format("char before_{0}[{1}]", field, (member.bitOffset - from) / 8));
        }
      }
      add(field, (isShared ? "[[no_unique_address]] " : "") + text);
    }

    std::string head = layout.shape == Shape::Union ? "union " : "struct ";
    if (layout.bits > llvm::alignTo(std::max<uint64_t>(end, 8), alignment)) {
      if (const uint64_t wider = alignmentBetween(end, layout.bits, alignment))
        head += format("alignas({0}) ", wider / 8);
      else
        add("end", format("char at_end[{0}]", (layout.bits - end) / 8));
    }
    if (mayBeOverlapped && style.hasConstructors && !layout.members.empty())
      body.push_back({name + "::constructor", format("  {0}() {{}", name)});
    head += name + (bases.empty() ? "" : " : " + llvm::join(bases, ", ")) + " {";
    if (body.size() <= 1 && index != outermost) {
      lines.push_back(
          {name, head + (body.empty() ? "" : body.front().text.substr(1) + " ") + "};"});
      return name;
    }
    lines.push_back({name, head});
    llvm::append_range(lines, body);
    lines.push_back({name + " end", "};"});
    return name;
  }

  const std::vector<Layout> &layouts;
  const ClassStyle &style;
  std::map<uint64_t, std::string> names;
  llvm::StringSet<> taken = {"kernel", "value"};
  std::vector<Line> lines;
  uint64_t outermost = 0;
  bool isComplete = true;
};

} // namespace

std::optional<std::vector<Line>>
writeClassAndKernel(uint64_t index, const std::vector<Layout> &layouts, const ClassStyle &style) {
  return ClassWriter(layouts, style).write(index);
}

} // namespace kernlink::reduce
