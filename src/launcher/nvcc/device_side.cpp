// Lowering to C leaves these traces in a struct:
//   __b_4Base                             a base class
//   __b_4Base_member                      a member of a base whose padding is in use; this may
//                                         be any of these traces again
//   __outer_member                        likewise, of a [[no_unique_address]] member
//   __T3                                  `this` in a closure, and any other member without a name
//   __dummy_empty8, __nv_no_debug_dummy…  padding
#include "launcher/nvcc/device_side.h"

#include "device/image.h"
#include "launcher/nvcc/debug_object.h"
#include "launcher/nvcc/reconcile.h"
#include "launcher/nvcc/type_table.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::nvcc {
namespace {

using llvm::StringRef;
using manifest::Layout;
using manifest::Member;

/// A closure's mangled name ends in "Ul", its parameters, "E", perhaps a number, and "_".
bool isClosureName(StringRef name) {
  return name.starts_with("_ZZ") && name.contains("Ul") && name.consume_back("_") &&
         name.rtrim("0123456789").ends_with("E");
}

/// Whether the name, or what follows the prefixes of the bases that it came from, starts so.
bool isTrace(StringRef name, StringRef start) {
  return name.starts_with(start) ||
         (name.starts_with(kLoweredPrefix) && name.contains("_" + start.str()));
}

bool isBaseOfType(StringRef name, StringRef tag) {
  tag.consume_front("__SO__");
  tag.consume_front("_Z");
  if (tag.empty() || !name.consume_back(tag))
    return false;
  name.consume_back(std::to_string(tag.size()));
  return name.starts_with(kLoweredPrefix) && (name.ends_with("__b_") || name.ends_with("__v_"));
}

void raise(Layout &layout, const std::vector<Layout> &layouts, Places &places) {
  std::erase_if(layout.members, [](const Member &member) {
    return isTrace(member.name, "__dummy") || isTrace(member.name, "__nv_no_debug_dummy");
  });
  for (Member &member : layout.members)
    if (isBaseOfType(member.name, layouts[member.layout].spelling))
      member.name = baseName(layouts[member.layout]);
  if (!isClosureName(layout.spelling))
    return;
  layout.shape = manifest::Shape::Closure;
  layout.type = "lambda";
  layout.place = places.at(layout.place.file, layout.place.line, "[");
  // A lambda for both sides ends with room for the host's pointer to its own closure.
  std::erase_if(layout.members, [&](const Member &member) {
    return isMadeUpName(member.name) && layouts[member.layout].spelling == "void *";
  });
  for (Member &capture : layout.members)
    if (isMadeUpName(capture.name))
      capture.name = layouts[capture.layout].type == "pointer" ? "this" : "*this";
}

llvm::StringMap<std::vector<uint64_t>> sizesIn(StringRef code) {
  llvm::StringMap<std::vector<uint64_t>> sizes;
  const ByteView bytes(code);
  if (device::kindOf(bytes) != model::ImageKind::Ptx)
    return sizes;
  model::NamePool names;
  const model::Image image = device::read(device::entryFor(bytes, {}), names);
  for (const model::Kernel &kernel : image.kernels)
    for (const model::Parameter &parameter : kernel.parameters)
      sizes[StringRef(kernel.name.view())].push_back(parameter.size);
  for (const model::Variable &variable : image.variables)
    sizes[StringRef(variable.name.view())] = {variable.size};
  return sizes;
}

} // namespace

std::vector<std::string> externalSymbolsIn(StringRef code) {
  std::vector<std::string> symbols;
  // As in `.extern .entry child` and `.extern .global .align 4 .b8 table[16];`.
  for (StringRef line : llvm::split(code, '\n'))
    if (line.consume_front(".extern ") && !line.starts_with(".func") &&
        !line.starts_with(".shared"))
      symbols.push_back(line.split('[').first.rtrim("(; ").rsplit(' ').second.str());
  return symbols;
}

llvm::Expected<DeviceSide> readDeviceSide(const std::string &object, StringRef code,
                                          Places &places) {
  KL_TRY(const DebugObject opened, DebugObject::open(object));
  DeviceSide side{{}, sizesIn(code)};
  TypeTable types(places);
  for (const auto &[address, symbol] : opened.symbols) {
    if (!symbol.definition)
      return fail("the host compiler does not describe '{0}'", symbol.name);
    side.manifest.entities.emplace_back(types.entityFor(symbol.definition)).symbol = symbol.name;
  }
  KL_CHECK(types.checkComplete());
  side.manifest.layouts = types.take();
  for (Layout &layout : side.manifest.layouts)
    raise(layout, side.manifest.layouts, places);
  return side;
}

} // namespace kernlink::nvcc
